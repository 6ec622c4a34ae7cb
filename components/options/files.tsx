import { useRef } from 'preact/hooks';
import { Button } from '../common/button';

export const downloadJson = (name: string, value: unknown) =>
  downloadText(name, `${JSON.stringify(value, null, 2)}\n`);

export function downloadText(name: string, json: string) {
  const file = new Blob([json], { type: 'application/json' });
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function FileButton(props: {
  name: string;
  onFile(file: File): Promise<unknown>;
  children: string;
}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button onPress={() => input.current?.click()}>{props.children}</Button>
      <input
        ref={input}
        hidden
        type="file"
        name={props.name}
        accept=".json,application/json"
        onChange={async ({ currentTarget: chooser }) => {
          const [file] = chooser.files ?? [];
          if (file) await props.onFile(file);
          // Or choosing the same file again, once mended, would do nothing.
          chooser.value = '';
        }}
      />
    </>
  );
}
