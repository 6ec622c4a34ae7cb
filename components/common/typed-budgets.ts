import type { BudgetName } from '@/lib/model/budget';
import { type Message, msg } from '@/lib/model/message';
import { largestBudget } from '@/lib/storage/settings';

/** What may follow a number in each field, and what that multiplies it by. */
const units: Record<BudgetName, [words: RegExp, factor: number][]> = {
  costUsd: [
    [/^(\$|usd|dollars?|美元)?$/, 1],
    [/^(c|¢|cents?)$/, 0.01],
  ],
  tokens: [
    [/^(tokens?)?$/, 1],
    [/^(k|thousand|千)(tokens?)?$/, 1e3],
    [/^万$/, 1e4],
    [/^(m|million|百万)(tokens?)?$/, 1e6],
    [/^亿$/, 1e8],
    [/^(b|billion)(tokens?)?$/, 1e9],
  ],
  minutes: [
    [/^(m|mins?|minutes?|分钟?)?$/, 1],
    [/^(h|hrs?|hours?|小时)$/, 60],
    [/^(s|secs?|seconds?|秒)$/, 1 / 60],
  ],
  subagents: [[/^(subagents?|个)?$/, 1]],
};

/** `1,000,000`, `1.000,50` or `10 000`. */
const grouped = /^([1-9]\d{0,2}([,. '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?$/;
/** A thousand to some people, and one to others. */
const twoWays = /^[1-9]\d{0,2}[.,]\d{3}$/;

function readNumber(digits: string) {
  const [, whole, , fraction = ''] = grouped.exec(digits) ?? [];
  if (whole) return Number(`${whole.replace(/\D/g, '')}.${fraction}`);
  return /^\d*[.,]?\d+$/.test(digits) ? Number(digits.replace(',', '.')) : Number.NaN;
}

/** Reads a figure as people write it, or says why it can't. */
export function readBudget(name: BudgetName, typed: string): number | Message {
  const entry = typed.normalize('NFKC').trim().toLowerCase();
  const text = name === 'costUsd' ? entry.replace(/^(us ?\$|\$|usd) ?/, '') : entry;
  const [, hours, rest = text] =
    (name === 'minutes' && /^(\d+) ?(?:hours?|hrs?|h|小时) ?(\d.*)$/.exec(text)) || [];
  const [, digits = '', unit = ''] = /^([\d.,'’ ]*)(.*)$/.exec(rest) ?? [];
  const [, factor = Number.NaN] =
    units[name].find(([words]) => words.test(unit.replaceAll(' ', ''))) ?? [];
  const exact = Number(hours ?? 0) * 60 + readNumber(digits.trim()) * factor;
  const value = Number(exact.toPrecision(13));
  const isCount = name === 'tokens' || name === 'subagents';

  if (value === 0) return msg('budget_zero');
  if (!(value <= largestBudget) || (isCount && !Number.isInteger(value))) {
    return msg(`budget_not_${name}`);
  }
  const number = digits.trim();
  if (!twoWays.test(number) || (isCount && factor === 1)) return value;
  const decimal = Number(number.replace(',', '.'));
  return msg('budget_two_ways', number, readNumber(number), Number(decimal.toFixed(2)));
}
