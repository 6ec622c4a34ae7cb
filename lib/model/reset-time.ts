import { day, hour, minute, second } from './time';

// Reads from a provider's error when its limit lifts.

/** As the provider gave it. Only the first two need no clock to be understood. */
export type Reset =
  | { afterMs: number }
  | { at: number }
  /** A time on the wall. With no `zone` it is only a hint, since it may be the provider's local time. */
  | {
      clock: { date?: Partial<Ymd>; hours: number; minutes: number; seconds: number };
      zone?: string;
    };

type Ymd = Record<'year' | 'month' | 'day', number>;

const units: [RegExp, number][] = [
  [/^(ms|milli|毫秒)/, 1],
  [/^[s秒]/, second],
  [/^[m分]/, minute],
  [/^[h小时]/, hour],
  [/^[d天]/, day],
];
const number = String.raw`\d+(?:\.\d+)?`;
const unit = `(?:(?:ms|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|hrs?|days?|[smhd])(?![a-z])|毫秒|秒钟?|分钟?|个?小时|天)`;
const amounts = String.raw`((?:${number}\s*${unit}(?:\s|,|and)*)+)`;
const again = '(?:try|retry|reset|wait|available|again|lift|refresh)';
const durations = [
  new RegExp(
    String.raw`${again}[^.\d]{0,30}?\b(?:in|after)\s+(?:about |approximately |~)?${amounts}`,
    'i',
  ),
  new RegExp(String.raw`\bwait (?:for )?${amounts}`, 'i'),
  new RegExp(String.raw`(?:retry|reset)_?delay\W+${amounts}`, 'i'),
  new RegExp(`${amounts}之?后`),
];

function inWords(text: string): Reset | undefined {
  const plain = text.replace(/\b(?:an?|one) (second|minute|hour|day)\b/gi, '1 $1');
  const [found] = durations.flatMap((pattern) => pattern.exec(plain)?.[1] ?? []);
  if (!found) return undefined;
  const parts = [...found.toLowerCase().matchAll(/([\d.]+)\s*个?([^\d\s]+)/g)].map(
    ([, count, name = '']) => Number(count) * (units.find(([it]) => it.test(name))?.[1] ?? 0),
  );
  return { afterMs: parts.reduce((sum, ms) => sum + ms, 0) };
}

/** A small number is seconds from now. A large one is an epoch, in seconds or in ms. */
function fromNumber(value: number): Reset {
  if (value < 1e9) return { afterMs: value * second };
  return { at: value < 1e11 ? value * second : value };
}

const numbered = (name: string) =>
  new RegExp(String.raw`\b${name}\W{1,6}(${number})(?![\d.:-]|\s*[a-z])`, 'i');
const msField = numbered('retry.?after.?ms');
const fields = [
  'resets?.?(?:in|after)(?:.?seconds)?',
  'retry.?after(?:.?seconds)?',
  'resets?.?at',
  'ratelimit(?:-unified)?-reset',
  'limit reached(?=\\|)',
].map(numbered);
const httpDate = /\bretry-after\W{1,6}(\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT)/i;

function inFields(text: string): Reset | undefined {
  const [ms, date] = [msField, httpDate].map((pattern) => pattern.exec(text)?.[1]);
  if (ms) return { afterMs: Number(ms) };
  const [value] = fields.flatMap((pattern) => pattern.exec(text)?.[1] ?? []);
  if (value) return fromNumber(Number(value));
  return date ? { at: Date.parse(date) } : undefined;
}

const months = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const wallTime = new RegExp(
  [
    String.raw`(?:${again}|regain|until|将[在于])[^\d]{0,30}?`,
    String.raw`(?:(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)(?:T|,? (?:at )?)`,
    String.raw`|\b(?<name>${months.join('|')})[a-z]* (?<dayOf>\d\d?)(?:st|nd|rd|th)?,? (?:(?<yearOf>\d{4}),? )?(?:at )?)?`,
    String.raw`(?<hours>\d\d?)(?=:\d\d| ?[ap]m\b)(?::(?<minutes>\d\d))?(?::(?<seconds>\d\d)[.\d]*)? ?(?<half>[ap]m\b)?`,
    String.raw` ?\(?(?:(?:UTC|GMT)?(?<offset>[+-]\d\d?(?::?\d\d)?)\b|(?<zone>Z\b|UTC|GMT|[a-z]+(?:/[\w-]+)+))?`,
  ].join(''),
  'i',
);

function isZone(timeZone: string) {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

function zoneOf({ offset, zone = '' }: Record<string, string | undefined>) {
  const [, sign, hours = '', minutes = '00'] = /^(.)(\d\d?):?(\d\d)?$/.exec(offset ?? '') ?? [];
  const name = sign ? `${sign}${hours.padStart(2, '0')}:${minutes}` : zone.replace(/^z$/i, 'UTC');
  return /^[+-]/.test(name) || (name && isZone(name)) ? name : undefined;
}

function onTheWall(text: string): Reset | undefined {
  const found = wallTime.exec(text)?.groups;
  if (!found) return undefined;
  const { name, half, minutes = 0, seconds = 0, year = found.yearOf, day = found.dayOf } = found;
  const month = name ? months.indexOf(name.toLowerCase()) + 1 : Number(found.month);
  const date = day ? { year: Number(year) || undefined, month, day: Number(day) } : undefined;
  const hours = half
    ? (Number(found.hours) % 12) + (/p/i.test(half) ? 12 : 0)
    : Number(found.hours);
  if (hours > 24) return undefined;
  const clock = { date, hours, minutes: Number(minutes), seconds: Number(seconds) };
  return { clock, zone: zoneOf(found) };
}

/** `text` is an error's message, its body, or its headers as `name: value` lines. */
export function resetIn(text: string) {
  const start = text.slice(0, 4000);
  return inFields(start) ?? inWords(start) ?? onTheWall(start);
}

/** How far a zone's clocks are ahead of UTC at `time`. With no zone, this computer's. */
function offsetMs(zone: string | undefined, time: number) {
  const name = /^[+-]/.test(zone ?? '')
    ? zone
    : new Date(time).toLocaleString('en', { timeZone: zone, timeZoneName: 'longOffset' });
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(name ?? '') ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * hour + Number(minutes) * minute);
}

/** A time of day that has only just passed is not tomorrow's. */
const justPassedMs = 5 * minute;

/** When a limit that was met at `refusedAt` lifts. */
export function timeOfReset(reset: Reset, refusedAt: number) {
  if ('afterMs' in reset) return refusedAt + reset.afterMs;
  if ('at' in reset) return reset.at;
  const { date, hours, minutes, seconds } = reset.clock;
  const today = new Date(refusedAt + offsetMs(reset.zone, refusedAt));
  const { year = today.getUTCFullYear(), month = today.getUTCMonth() + 1 } = date ?? {};
  const { day: dayOfMonth = today.getUTCDate() } = date ?? {};
  const on = (year: number, dayOfMonth: number) => {
    const wall = Date.UTC(year, month - 1, dayOfMonth, hours, minutes, seconds);
    return wall - offsetMs(reset.zone, wall - offsetMs(reset.zone, wall));
  };
  const first = on(year, dayOfMonth);
  if (date?.year || first > refusedAt - (date ? day : justPassedMs)) return first;
  return date ? on(year + 1, dayOfMonth) : on(year, dayOfMonth + 1);
}

export const isHint = (reset: Reset) => 'clock' in reset && reset.zone === undefined;
