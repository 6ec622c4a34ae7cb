import type { ComponentChildren } from 'preact';
import { useId, useState } from 'preact/hooks';
import { t } from '@/lib/platform/i18n';
import type { Thresholds } from '@/lib/storage/settings';
import { longestS } from '@/lib/storage/thresholds';
import { Button } from '../common/button';

export function Section(props: { title: string; intro?: string; children: ComponentChildren }) {
  const id = useId();
  return (
    <section class="panel stack" aria-labelledby={id}>
      <h2 id={id}>{props.title}</h2>
      {props.intro && <p class="faint">{props.intro}</p>}
      {props.children}
    </section>
  );
}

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

interface SecondsProps {
  name: string;
  label: string;
  value: number | undefined;
  /** What applies while the field is empty. With none, it may not be empty. */
  inherited?: number;
  onChange(value: number | undefined): unknown;
}

/** Saves when the user leaves it. A wrong value stays in the field, unsaved, beside the reason. */
export function Seconds({ name, label, value, inherited, onChange }: SecondsProps) {
  const [typed, setTyped] = useState<string>();
  const [isWrong, setWrong] = useState(false);

  async function save(entry: string) {
    const seconds = /^\d+$/.test(entry) ? Number(entry) : 0;
    const isCleared = entry === '' && inherited !== undefined;
    const isSound = isCleared || (seconds >= 1 && seconds <= longestS);
    setWrong(!isSound);
    if (!isSound) return;
    await onChange(isCleared ? undefined : seconds);
    setTyped(undefined);
  }

  return (
    <div>
      <label class="row">
        {label}
        <input
          class="seconds"
          name={name}
          inputMode="numeric"
          value={typed ?? value ?? ''}
          placeholder={inherited?.toString()}
          aria-invalid={isWrong}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
          onChange={({ currentTarget }) => save(currentTarget.value.normalize('NFKC').trim())}
        />
        {t('unit_seconds')}
      </label>
      <Mistake>{isWrong ? t('options_not_seconds', longestS) : undefined}</Mistake>
    </div>
  );
}

export const ThresholdFields = (props: {
  value: Thresholds;
  inherited?: Required<Thresholds>;
  onChange(change: Thresholds): unknown;
}) => (
  <div class="fields">
    {(['slowS', 'stuckS'] as const).map((name) => (
      <Seconds
        key={name}
        name={name}
        label={t(name === 'slowS' ? 'options_slow' : 'options_stuck')}
        value={props.value[name]}
        inherited={props.inherited?.[name]}
        onChange={(seconds) => props.onChange({ [name]: seconds })}
      />
    ))}
  </div>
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
