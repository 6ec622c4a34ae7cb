import type { ComponentChildren } from 'preact';
import { t } from '@/lib/platform/i18n';
import type { Figures, Owner, TimeName } from '@/lib/storage/figures';
import { FigureFields } from './figure-fields';
import { checkTimes } from './times';

const labels = {
  slowS: 'options_slow',
  stuckS: 'options_stuck',
  autoStopS: 'options_auto_stop_after',
} as const;

interface Props {
  names?: TimeName[];
  owner: Owner;
  saved: Figures;
  /** What applies while a field is empty. With none, it may not be empty. */
  inherited?: Figures;
  before?: ComponentChildren;
  after?: ComponentChildren;
}

export function TimeFields({ names = ['slowS', 'stuckS'], inherited, ...props }: Props) {
  const { saved } = props;
  const placeholder = (name: TimeName) =>
    name === 'slowS' && inherited?.slowS && saved.stuckS
      ? Math.min(inherited.slowS, saved.stuckS)
      : inherited?.[name];
  const isSooner = (text: string) =>
    Number.parseInt(text, 10) < (saved.stuckS ?? inherited?.stuckS ?? Number.POSITIVE_INFINITY);
  const fields = names.map((name) => ({
    name,
    label: t(labels[name]),
    unit: t('unit_seconds'),
    placeholder: placeholder(name)?.toString(),
    isRisky: (text: string) => name === 'autoStopS' || (name === 'stuckS' && isSooner(text)),
  }));
  return (
    <FigureFields
      {...props}
      fields={fields}
      check={(typed) => checkTimes(typed, saved, inherited)}
    />
  );
}
