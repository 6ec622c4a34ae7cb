import { useState } from 'preact/hooks';
import { Button } from './button';
import './fields.css';

export const Mistake = ({ children }: { children?: string }) =>
  children ? (
    <p class="mistake" role="alert">
      {children}
    </p>
  ) : null;

export const Check = (props: {
  checked: boolean;
  onChange(checked: boolean): unknown;
  children: string;
}) => (
  <label class="row">
    <input
      type="checkbox"
      checked={props.checked}
      onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
    />
    {props.children}
  </label>
);

interface AddProps {
  name: string;
  label: string;
  example: string;
  action: string;
  /** Resolves to what is wrong with the entry, if anything. */
  onAdd(entry: string): Promise<string | undefined>;
}

export function AddField({ name, label, example, action, onAdd }: AddProps) {
  const [entry, setEntry] = useState('');
  const [mistake, setMistake] = useState<string>();
  async function add() {
    const problem = await onAdd(entry.trim());
    setMistake(problem);
    if (!problem) setEntry('');
  }
  return (
    <div>
      <div class="row">
        <input
          class="fill"
          name={name}
          aria-label={label}
          placeholder={`${label}: ${example}`}
          value={entry}
          aria-invalid={mistake !== undefined}
          onInput={({ currentTarget }) => setEntry(currentTarget.value)}
          onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && add()}
        />
        <Button onPress={add}>{action}</Button>
      </div>
      <Mistake>{mistake}</Mistake>
    </div>
  );
}
