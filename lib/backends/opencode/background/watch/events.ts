import * as v from 'valibot';
import { detail, parseResponse } from '@/lib/watch/http/response';
import { MessageInfo, Part, Permission, Question, SessionInfo, Status } from '../schema';

const event = <const Type extends string, Properties extends v.GenericSchema>(
  types: Type[],
  properties: Properties,
) => v.object({ type: v.picklist(types), properties });

const sessionID = v.string();
const freshStarts = ['server.connected', 'server.instance.disposed', 'global.disposed'] as const;

const Payload = v.variant('type', [
  event([...freshStarts, 'server.heartbeat'], v.fallback(v.undefined(), undefined)),
  event(['session.created', 'session.updated'], v.object({ info: SessionInfo })),
  event(['session.deleted'], v.object({ info: v.object({ id: v.string() }) })),
  event(['session.status'], v.object({ sessionID, status: Status })),
  event(['message.updated'], v.object({ info: v.object({ ...MessageInfo.entries, sessionID }) })),
  event(['message.removed', 'message.part.removed'], v.object({ sessionID })),
  event(['message.part.updated'], v.object({ part: Part })),
  event(
    ['message.part.delta'],
    v.object({ sessionID, messageID: detail(v.string()), delta: detail(v.string()) }),
  ),
  event(['permission.asked'], Permission),
  event(['question.asked'], Question),
  event(
    ['permission.replied', 'question.replied', 'question.rejected'],
    v.object({ sessionID, requestID: v.string() }),
  ),
]);

const knownTypes = new Set<string>(Payload.options.flatMap(({ entries }) => entries.type.options));

const Frame = v.object({
  directory: v.optional(v.string(), ''),
  payload: v.looseObject({ type: v.string() }),
});

export type ServerEvent = v.InferOutput<typeof Payload> & { directory: string; sessionId?: string };

function sessionIdOf({ type, properties }: v.InferOutput<typeof Payload>) {
  if (type === 'message.updated') return properties.info.sessionID;
  if (type === 'message.part.updated') return properties.part.sessionID;
  return properties && ('info' in properties ? properties.info.id : properties.sessionID);
}

/** A frame of `/global/event`, if it says something about a session's state. */
export function parseEvent(frame: unknown): ServerEvent | undefined {
  const { directory, payload } = parseResponse(Frame, frame);
  if (!knownTypes.has(payload.type)) return undefined;
  const parsed = parseResponse(Payload, payload);
  return { ...parsed, directory, sessionId: sessionIdOf(parsed) };
}

/** A model's or a command's output, which can come many times a second. */
export const isMereOutput = ({ type, properties }: ServerEvent) =>
  type === 'message.part.delta' ||
  (type === 'message.part.updated' &&
    'state' in properties.part &&
    properties.part.state.status === 'running' &&
    Boolean(properties.part.state.metadata?.output));

/** After these, what was known may be wrong. */
export const isFreshStart = ({ type }: ServerEvent) => freshStarts.some((name) => name === type);
