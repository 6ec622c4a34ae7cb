import { judgeLastReply } from '@/lib/model/early-end';
import type { EarlyEnd } from '@/lib/model/snapshot';
import type { Message } from '../schema';
import type { SnapshotContext } from './running-actor';
import { toolParts } from './transcript';

const replyOf = (message: Message) => ({
  text: message.parts
    .map((part) => (part.type === 'text' && 'text' in part ? part.text : ''))
    .join(''),
  tools: toolParts([message]).map(({ tool }) => tool),
});

/** For a session in which nothing runs. */
export function earlyEndOf({ runs, http }: SnapshotContext, id: string): EarlyEnd | undefined {
  const [last, before] = runs.tail(id).toReversed();
  // A prompt with no reply is one that was queued behind a stop, or whose run is about to begin.
  if (last?.info.role !== 'assistant' || last.info.summary === true) return undefined;
  const { error, finish, time, parentID } = last.info;
  const when = { id: last.info.id, at: http.localTime(time.completed ?? time.created) };
  if (error?.name === 'MessageAbortedError') return undefined;
  if (time.completed === undefined && !error) return { ...when, kind: 'restart' };
  // Its parts are written before it ends, so without a reason for its end they may not be whole.
  if (!error && finish === undefined) return undefined;

  const { message = error?.name ?? '', statusCode: status } = error?.data ?? {};
  const verdict = judgeLastReply(
    { ...replyOf(last), error: error && { message, status }, wasCutOff: finish === 'length' },
    before && before.info.parentID === parentID ? replyOf(before) : undefined,
  );
  return verdict && { ...verdict, ...when };
}
