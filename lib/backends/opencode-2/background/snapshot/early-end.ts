import { judgeLastReply } from '@/lib/model/early-end';
import type { EarlyEnd } from '@/lib/model/snapshot';
import type { Message, Reply } from '../schema';
import { isReply, isTool } from '../watch/transcript';

const replyOf = ({ content }: Reply) => ({
  text: content.map((item) => (item.type === 'text' && 'text' in item ? item.text : '')).join(''),
  tools: content.filter(isTool).map(({ name }) => name),
});

/** How the last run ended, if `messages` end with that. Its time is the server's. */
export function earlyEndOf(messages: Message[]): EarlyEnd | undefined {
  const at = messages.findLastIndex(({ type }) => type === 'idle');
  const idle = messages[at];
  if (!idle || isReply(idle) || messages.slice(at).some(isReply)) return undefined;
  if (idle.outcome !== 'succeeded' && idle.outcome !== 'failed') return undefined;

  const from = messages
    .slice(0, at)
    .findLastIndex(({ type }) => type === 'idle' || type === 'user');
  const [last, before] = messages
    .slice(from + 1, at)
    .filter(isReply)
    .reverse();
  const error =
    idle.outcome === 'failed' ? (idle.error ?? last?.error ?? { message: '' }) : undefined;
  if (!last && !error) return undefined;
  const reply = last ? replyOf(last) : { text: '', tools: [] };
  const verdict = judgeLastReply(
    { ...reply, error, wasCutOff: last?.finish === 'length' },
    before && replyOf(before),
  );
  return verdict && { ...verdict, id: idle.id ?? last?.id ?? '', at: idle.time?.created };
}
