import type { ComponentChildren } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { second } from '@/lib/model/time';
import { t, translate } from '@/lib/platform/i18n';
import { type FigureName, type Figures, type Owner, saveFigures } from '@/lib/storage/figures';
import { Mistake } from '../common/fields';
import type { Checked, Typed } from './times';
import { discards, saveNothingOnClose, saveOnClose } from './typed-figures';

const pauseMs = second;

export interface Field {
  name: FigureName;
  label: string;
  unit?: string;
  placeholder?: string;
  note?: string;
  /** Whether this text, as the "6" of "600", could stop a run or raise an alarm. It is then saved only once it is whole. */
  isRisky(text: string): boolean;
  format?(value: number): string;
}

interface Props {
  fields: Field[];
  owner: Owner;
  saved: Figures;
  check(typed: Typed): Checked;
  before?: ComponentChildren;
  after?: ComponentChildren;
}

/** Saves at a pause in typing, or on leaving. A refused value stays in its field, by the reason. */
function Fields({ fields, owner, saved, check, before, after }: Props) {
  const [typed, setTyped] = useState<Typed>({});
  const [refused, setRefused] = useState<Checked['refused']>({});
  const [status, setStatus] = useState<'options_saved' | 'options_press_enter'>();
  const written = useRef<Figures>({});
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  const isPending = useRef(false);
  const mistakeId = useId();

  async function save(entries: Typed) {
    clearTimeout(pause.current);
    isPending.current = false;
    const { accepted, refused } = check(entries);
    setRefused(refused);
    setStatus(undefined);
    if (Object.keys(accepted).length === 0) return;
    Object.assign(written.current, accepted);
    await saveFigures(owner, accepted);
    if (isPending.current) return;
    saveNothingOnClose();
    if (Object.keys(refused).length === 0) setStatus('options_saved');
    // These then show how the text was read.
    const isRead = (name: string) =>
      name in accepted && fields.some((it) => it.name === name && it.format);
    setTyped(Object.fromEntries(Object.entries(entries).filter(([name]) => !isRead(name))));
  }

  function type({ name, isRisky }: Field, text: string) {
    const entries = { ...typed, [name]: text };
    isPending.current = true;
    setTyped(entries);
    setStatus(isRisky(text) ? 'options_press_enter' : undefined);
    saveOnClose(owner, check(entries).accepted);
    clearTimeout(pause.current);
    if (!isRisky(text)) pause.current = setTimeout(save, pauseMs, entries);
  }

  function leave({ name, isRisky }: Field, input: HTMLInputElement) {
    // A look at another tab or window leaves the caret in the field, and the user may type on.
    const isLookingAway = isRisky(input.value) && document.activeElement === input;
    if (!isLookingAway) void save({ ...typed, [name]: input.value });
  }

  // A value that was saved elsewhere, as in another tab, replaces what was typed here.
  useLayoutEffect(
    () => {
      if (fields.every(({ name }) => saved[name] === written.current[name])) return;
      written.current = { ...saved };
      setTyped({});
      setRefused({});
      setStatus(undefined);
    },
    fields.map(({ name }) => saved[name]),
  );
  useEffect(() => () => clearTimeout(pause.current), []);

  const [mistake] = Object.values(refused);
  return (
    <div>
      <div class={owner.isBudget ? 'fields budget' : 'fields'}>
        {before}
        {fields.map((field) => {
          const { name, label, unit, placeholder, note, format = String } = field;
          const value = saved[name];
          return (
            <label key={name} class="row">
              <span>{label}</span>
              <input
                class={owner.isBudget ? 'amount' : 'seconds'}
                name={name}
                inputMode={owner.isBudget ? undefined : 'numeric'}
                autoComplete="off"
                value={typed[name] ?? (value === undefined ? '' : format(value))}
                placeholder={placeholder}
                aria-invalid={name in refused}
                aria-describedby={name in refused ? mistakeId : undefined}
                onInput={({ currentTarget }) => type(field, currentTarget.value)}
                onBlur={({ currentTarget }) => isPending.current && leave(field, currentTarget)}
                onChange={({ currentTarget }) => leave(field, currentTarget)}
                onKeyDown={({ key, isComposing }) => key === 'Enter' && !isComposing && save(typed)}
              />
              {unit}
              {note && <span class="faint fill">{note}</span>}
            </label>
          );
        })}
        <span class={status === 'options_saved' ? 'status saved' : 'status'} role="status">
          {status && t(status)}
        </span>
        {after}
      </div>
      <div id={mistakeId}>
        <Mistake>{mistake && translate(mistake)}</Mistake>
      </div>
    </div>
  );
}

export const FigureFields = (props: Props) => <Fields key={discards.value} {...props} />;
