import * as v from 'valibot';
import { detail, parseResponse } from '@/lib/watch/http/response';
import { Fields, Retry, resultFields, usageFields } from '../schema';

const ofSession = { sessionID: v.string() };
const ofReply = { ...ofSession, assistantMessageID: v.string() };
const ofCall = { ...ofReply, id: v.string() };

/** The events that change a transcript in a way that is followed without a request. */
const edits = {
  'session.step.started': v.object(ofReply),
  'session.step.ended': v.object({ ...ofReply, ...usageFields }),
  'session.retry.scheduled': v.object({ ...ofSession, ...Retry.entries }),
  'session.tool.input.started': v.object({ ...ofCall, name: v.string() }),
  'session.tool.called': v.object({ ...ofCall, input: Fields }),
  'session.tool.progress': v.object({ ...ofCall, metadata: v.fallback(Fields, {}) }),
  'session.tool.success': v.object({ ...ofCall, ...resultFields }),
  'session.tool.failed': v.object({ ...ofCall, ...resultFields }),
};

export type Edit = {
  [Type in keyof typeof edits]: { type: Type; created?: number } & v.InferOutput<
    (typeof edits)[Type]
  >;
}[keyof typeof edits];

/** The others, by what they mean here. The first that matches counts. */
const meanings = [
  [/^session\.execution\.started$/, 'started'],
  [/^session\.execution\.(succeeded|failed|interrupted)$/, 'ended'],
  [/^session\.(renamed|moved|deleted)$/, 'info'],
  [/^(permission|form)\./, 'requests'],
  // The user's doing, and no sign of life.
  [/^session\.(viewed|inbox\.(enqueued|cancelled|delivery))/, undefined],
  // Also those that aren't known, so that a new kind of output is never taken for silence.
  [/^session\./, 'output'],
] as const;

const Text = v.object({ assistantMessageID: v.string(), delta: v.string() });
type Text = v.InferOutput<typeof Text>;

export type ServerEvent =
  | Edit
  | { type: NonNullable<(typeof meanings)[number][1]>; sessionID: string; text?: Text }
  | { type: 'server.connected' }
  | { type: 'mcp' };

export const isEdit = (event: ServerEvent): event is Edit => Object.hasOwn(edits, event.type);

const Envelope = v.object({
  type: v.string(),
  created: detail(v.number()),
  data: v.optional(v.unknown()),
});

const Owner = v.union([
  v.object(ofSession),
  v.pipe(
    v.object({ form: v.object(ofSession) }),
    v.transform(({ form }) => form),
  ),
]);

/** Undefined for an event of no interest. It throws for one that can't be read. */
export function parseEvent(raw: unknown): ServerEvent | undefined {
  const { type, created, data } = parseResponse(Envelope, raw);
  if (type === 'server.connected') return { type };
  if (type.startsWith('mcp.')) return { type: 'mcp' };
  if (Object.hasOwn(edits, type)) {
    return { ...parseResponse(edits[type as Edit['type']], data), type, created } as Edit;
  }
  const meaning = meanings.find(([pattern]) => pattern.test(type))?.[1];
  const text =
    /^session\.(text|reasoning)\.delta$/.test(type) && v.is(Text, data) ? data : undefined;
  return meaning && { type: meaning, ...parseResponse(Owner, data), text };
}
