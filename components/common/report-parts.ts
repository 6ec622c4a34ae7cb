import type { StepRecord } from '@/lib/model/action';
import type { Failure } from '@/lib/model/failure';

// Whatever a server or a model wrote goes in code, where Markdown and HTML mean nothing.

const longestRunOfBackticks = (value: string) =>
  Math.max(0, ...(value.match(/`+/g) ?? []).map(({ length }) => length));

export function code(value: string) {
  const ticks = '`'.repeat(longestRunOfBackticks(value) + 1);
  const line = value.replace(/\s+/g, ' ');
  return value.includes('`') ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

export function block(value: string) {
  const fence = '`'.repeat(Math.max(3, longestRunOfBackticks(value) + 1));
  return [`${fence}text`, value, fence];
}

export const section = (title: string, lines: string[]) =>
  lines.length > 0 ? ['', `### ${title}`, '', ...lines] : [];

export const causeOf = ({ cause, status }: Failure) => [cause, status].filter(Boolean).join(' ');

export function stepLine({ id, tookMs, failure }: StepRecord, index: number) {
  const result = failure ? causeOf(failure) : 'done';
  return `${index + 1}. ${code(id)}: ${result}${tookMs === undefined ? '' : ` after ${tookMs} ms`}`;
}
