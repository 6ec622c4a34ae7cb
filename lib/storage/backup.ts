import * as v from 'valibot';
import { metas, switchOf } from '@/lib/backends/meta';
import { msg } from '@/lib/model/message';
import { typedOrigin } from '@/lib/model/origins';
import { mistakeIn, pushFormats } from '@/lib/model/push';
import { FileError } from '@/lib/platform/files';
import { isToolName, largestBudget, type Settings } from './settings';
import { longestS } from './thresholds';

const format = 'unstick-settings';
const version = 1;

// Each message is the key of the advice that the user is given, then any detail for it.
const seconds = v.message(
  v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(longestS)),
  `advice_seconds ${longestS}`,
);
const flag = v.boolean('advice_flag');

// Valibot's own objects and records take a list too, with its indexes for keys.
const braces = v.custom<Record<string, unknown>>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
  'advice_object',
);
const object = <Entries extends v.ObjectEntries>(entries: Entries) =>
  v.pipe(
    braces,
    v.strictObject(entries, ({ expected }) =>
      expected === 'never' ? 'advice_unknown' : 'advice_missing',
    ),
  );

const thresholds = { slowS: v.optional(seconds), stuckS: v.optional(seconds) };
const amount = v.pipe(v.number(), v.gtValue(0), v.maxValue(largestBudget));
const fraction = v.optional(v.message(amount, 'advice_amount'));
const count = v.optional(v.message(v.pipe(amount, v.integer()), 'advice_count'));
const budget = v.optional(
  object({ costUsd: fraction, tokens: count, minutes: fraction, subagents: count }),
);
const origin = v.pipe(
  v.string(),
  v.check((value) => typedOrigin(value) === value, 'advice_origin'),
);

const switches = [...new Set([...metas.keys()].map(switchOf))];

/** People write an app's name as the options show it. */
function switchCalled(typed: string) {
  const isMeant = (name: unknown) => `${name}`.toLowerCase() === typed.trim().toLowerCase();
  return switchOf(
    [...metas.values()].find(({ id, name }) => [id, name].some(isMeant))?.id ?? typed,
  );
}

const backend = v.pipe(
  v.string('advice_names'),
  v.transform(switchCalled),
  v.picklist(switches, `advice_backend ${switches.join(', ')}`),
);
const tool = v.pipe(v.string(), v.trim(), v.check(isToolName, 'advice_tool'));

const site = object({
  ...thresholds,
  enabled: v.optional(flag),
  paused: v.optional(flag),
  autoStopS: v.optional(seconds),
  lastAutoStopS: v.optional(seconds),
  carryOn: v.optional(flag),
  budget,
  without: v.optional(v.array(backend, 'advice_names')),
});

const address = v.optional(
  v.pipe(
    v.string('advice_address'),
    v.trim(),
    v.check((it) => !mistakeIn(it), 'advice_address'),
  ),
);
const push = v.pipe(
  object({
    url: address,
    format: v.optional(v.picklist(pushFormats, 'advice_push_format')),
    heartbeatUrl: address,
  }),
  v.check(
    ({ url, format = 'ntfy' }) => !url || mistakeIn(url, format) !== 'no-topic',
    'advice_topic',
  ),
);

/** Slow may exceed Stuck here, since the first release stored and exported such figures. */
const settingsSchema = object({
  thresholds: object({ slowS: seconds, stuckS: seconds }),
  tools: v.pipe(braces, v.record(tool, object(thresholds))),
  sites: v.pipe(braces, v.record(origin, site)),
  notify: object({ stuck: flag, needsYou: flag, finished: v.optional(flag) }),
  budget,
  push: v.optional(push),
});

export const toBackup = ({ push, ...settings }: Settings, { withPush = false } = {}) => ({
  format,
  version,
  settings: withPush ? { ...settings, push } : settings,
});

/** The settings in an exported file. It throws, naming the field, unless all of them are valid. */
export function fromBackup(file: unknown): Settings {
  const envelope = v.safeParse(
    v.object({
      format: v.literal(format),
      version: v.union([v.number(), v.string()]),
      settings: v.optional(v.unknown()),
    }),
    file,
  );
  if (!envelope.success) throw new FileError(msg('backup_foreign'));
  if (Number(envelope.output.version) !== version) {
    throw new FileError(msg('backup_version', envelope.output.version));
  }
  const parsed = v.safeParse(settingsSchema, envelope.output.settings);
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const field = ['settings', ...(issue.path ?? []).map(({ key }) => key)].join('.');
  const [key, ...detail] = issue.message.split(' ');
  throw new FileError(msg(key as MessageKey, field, detail.join(' ')));
}
