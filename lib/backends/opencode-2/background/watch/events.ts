import * as v from 'valibot';
import { Fields, TextEnd, usageFields } from '@/lib/backends/kit/opencode/schema';
import { detail, parseResponse } from '@/lib/watch/http/response';
import { Outcome, Retry } from '../schema';

const ofSession = { sessionID: v.string() };
const ofReply = { ...ofSession, assistantMessageID: v.string() };
const ofCall = { ...ofReply, id: v.string() };
const Compaction = v.object({ ...ofSession, ...usageFields });
const Words = v.object({ ...ofReply, text: TextEnd });

/** The events that change a transcript in a way that is followed without a request. */
const edits = {
  'session.inbox.delivered': v.object({ ...ofSession, inboxID: detail(v.string()) }),
  'session.compaction.started': Compaction,
  'session.compaction.ended': Compaction,
  'session.step.started': v.object(ofReply),
  'session.step.ended': v.object({ ...ofReply, ...usageFields, finish: detail(v.string()) }),
  'session.retry.scheduled': v.object({ ...ofSession, ...Retry.entries }),
  'session.text.ended': Words,
  'session.reasoning.ended': Words,
  'session.tool.input.started': v.object({ ...ofCall, name: v.string() }),
  'session.tool.called': v.object({ ...ofCall, input: Fields }),
  'session.tool.progress': v.object({ ...ofCall, metadata: v.fallback(Fields, {}) }),
  'session.tool.success': v.object({ ...ofCall, ...Outcome.entries }),
  'session.tool.failed': v.object({ ...ofCall, ...Outcome.entries }),
};

export type Edit = {
  [Type in keyof typeof edits]: { type: Type; created?: number; eventId?: string } & v.InferOutput<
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

const Delta = v.object({ ...ofReply, delta: v.string() });
const Enqueued = v.object({
  ...ofSession,
  item: v.object({ payload: v.object({ text: v.string() }) }),
});

export type ServerEvent =
  | Edit
  | { type: NonNullable<(typeof meanings)[number][1]>; sessionID: string; created?: number }
  | ({ type: 'text' } & v.InferOutput<typeof Delta>)
  | { type: 'prompt'; sessionID: string; text: string }
  | { type: 'server.connected' }
  | { type: 'mcp' };

export const isEdit = (event: ServerEvent): event is Edit => Object.hasOwn(edits, event.type);

const Envelope = v.object({
  id: detail(v.string()),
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
  const { id, type, created, data } = parseResponse(Envelope, raw);
  if (type === 'server.connected') return { type };
  if (type.startsWith('mcp.')) return { type: 'mcp' };
  if (Object.hasOwn(edits, type)) {
    const edit = parseResponse(edits[type as Edit['type']], data);
    return { ...edit, type, created, eventId: id } as Edit;
  }
  if (/^session\.(text|reasoning)\.delta$/.test(type) && v.is(Delta, data))
    return { ...data, type: 'text' };
  if (type === 'session.inbox.enqueued' && v.is(Enqueued, data)) {
    return { type: 'prompt', sessionID: data.sessionID, text: data.item.payload.text };
  }
  const meaning = meanings.find(([pattern]) => pattern.test(type))?.[1];
  return meaning && { type: meaning, ...parseResponse(Owner, data), created };
}
