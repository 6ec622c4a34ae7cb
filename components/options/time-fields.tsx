import type { ComponentChildren } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { second } from '@/lib/model/time';
import { t, translate } from '@/lib/platform/i18n';
import { type Owner, saveTimes, type TimeName, type Times } from '@/lib/storage/times';
import { Mistake } from './fields';
import { type CheckedTimes, checkTimes, type Typed } from './times';
import { discards, saveNothingOnClose, saveOnClose } from './typed-times';

const pauseMs = second;

const labels = {
  slowS: 'options_slow',
  stuckS: 'options_stuck',
  autoStopS: 'options_auto_stop_after',
} as const;

interface Props {
  names?: TimeName[];
  owner: Owner;
  saved: Times;
  /** What applies while a field is empty. With none, it may not be empty. */
  inherited?: Times;
  before?: ComponentChildren;
  after?: ComponentChildren;
}

/** Saves at a pause in typing, or on leaving. A refused value stays in its field, by the reason. */
function Fields({ names = ['slowS', 'stuckS'], owner, saved, inherited, before, after }: Props) {
  const [typed, setTyped] = useState<Typed>({});
  const [refused, setRefused] = useState<CheckedTimes['refused']>({});
  const [isSaved, setSaved] = useState(false);
  const written = useRef<Times>({});
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  const isPending = useRef(false);
  const mistakeId = useId();

  async function save(entries: Typed) {
    clearTimeout(pause.current);
    isPending.current = false;
    const { accepted, refused } = checkTimes(entries, saved, inherited);
    setRefused(refused);
    if (Object.keys(accepted).length === 0) return;
    Object.assign(written.current, accepted);
    await saveTimes(owner, accepted);
    if (!isPending.current) saveNothingOnClose();
    setSaved(Object.keys(refused).length === 0);
  }

  function type(name: TimeName, text: string) {
    const entries = { ...typed, [name]: text };
    isPending.current = true;
    setTyped(entries);
    setSaved(false);
    saveOnClose(owner, checkTimes(entries, saved, inherited).accepted);
    clearTimeout(pause.current);
    // The "6" of a half-typed "600" must not end a countdown.
    if (name !== 'autoStopS') pause.current = setTimeout(save, pauseMs, entries);
  }

  // A value that was saved elsewhere, as in another tab, replaces what was typed here.
  useLayoutEffect(
    () => {
      if (names.every((name) => saved[name] === written.current[name])) return;
      written.current = { ...saved };
      setTyped({});
      setRefused({});
      setSaved(false);
    },
    names.map((name) => saved[name]),
  );
  useEffect(() => () => clearTimeout(pause.current), []);

  const placeholder = (name: TimeName) =>
    name === 'slowS' && inherited?.slowS && saved.stuckS
      ? Math.min(inherited.slowS, saved.stuckS)
      : inherited?.[name];
  const [mistake] = Object.values(refused);
  return (
    <div>
      <div class="fields">
        {before}
        {names.map((name) => (
          <label key={name} class="row">
            {t(labels[name])}
            <input
              class="seconds"
              name={name}
              inputMode="numeric"
              autoComplete="off"
              value={typed[name] ?? saved[name] ?? ''}
              placeholder={placeholder(name)?.toString()}
              aria-invalid={name in refused}
              aria-describedby={name in refused ? mistakeId : undefined}
              onInput={({ currentTarget }) => type(name, currentTarget.value)}
              onBlur={() => isPending.current && save(typed)}
              onChange={({ currentTarget }) => save({ ...typed, [name]: currentTarget.value })}
            />
            {t('unit_seconds')}
          </label>
        ))}
        <span class="saved" role="status">
          {isSaved && t('options_saved')}
        </span>
        {after}
      </div>
      <div id={mistakeId}>
        <Mistake>{mistake && translate(mistake)}</Mistake>
      </div>
    </div>
  );
}

export const TimeFields = (props: Props) => <Fields key={discards.value} {...props} />;
