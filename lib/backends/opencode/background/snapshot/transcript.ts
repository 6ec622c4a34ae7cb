import type { FinishedCall } from '@/lib/model/loops/call-loop';
import type { Message, Part, ToolPart } from '../schema';

const isTool = (part: Part): part is ToolPart => part.type === 'tool';

export const toolParts = (messages: Message[]) =>
  messages.flatMap(({ parts }) => parts.filter(isTool));

export const isOpen = ({ state }: ToolPart) =>
  state.status === 'running' || state.status === 'pending';

export const openParts = (messages: Message[]) => toolParts(messages).filter(isOpen);

export const lastReply = (tail: Message[]) =>
  tail.findLast(({ info }) => info.role === 'assistant');

/** Prompts that the assistant has not begun to answer. */
export function unansweredPrompts(tail: Message[]) {
  const answeredAt = tail.findIndex(({ info }) => info.id === lastReply(tail)?.info.parentID);
  return tail.slice(answeredAt + 1).filter(({ info }) => info.role === 'user');
}

export const hasQueuedPrompt = (tail: Message[], runId: string | undefined) =>
  unansweredPrompts(tail).some(({ info }) => info.id !== runId);

/** The prompt that began a run. One that was sent while the assistant wrote joins that run. */
export function firstPromptId(tail: Message[], promptId: string | undefined) {
  let id = promptId;
  for (const { info: reply } of tail.toReversed()) {
    if (reply.role !== 'assistant' || reply.parentID === id) continue;
    const sentAt = tail.find(({ info }) => info.id === id)?.info.time.created;
    // One sent straight after a Stop may be older than the end of the reply that was aborted.
    if (reply.error || sentAt === undefined || sentAt >= (reply.time.completed ?? 0)) break;
    id = reply.parentID;
  }
  return id;
}

/** For a session at rest. Unknown while a newer prompt is stored and its run has yet to begin. */
export function lastRunId(tail: Message[]) {
  const reply = lastReply(tail)?.info;
  const endedAt = reply?.time.completed ?? Number.POSITIVE_INFINITY;
  const isOutdated = unansweredPrompts(tail).some(({ info }) => info.time.created > endedAt);
  return isOutdated ? undefined : firstPromptId(tail, reply?.parentID);
}

export function childIdOf({ tool, state }: ToolPart) {
  const id = state.metadata?.sessionId;
  return tool === 'task' && typeof id === 'string' ? id : undefined;
}

/** Those of the replies to a prompt that have ended, and so know what they cost. */
export const finishedCalls = (tail: Message[], promptId: string | undefined): FinishedCall[] =>
  tail
    .filter(({ info }) => info.parentID === promptId && info.time.completed !== undefined)
    .flatMap(({ info: { tokens = 0, cost }, parts }) =>
      parts
        .filter(isTool)
        .map(({ id, tool, state: { input, output, error, attachments } }, at) => ({
          id,
          tool,
          input,
          result: [output ?? error ?? id, attachments],
          usage: at === 0 ? { tokens, cost } : undefined,
        })),
    );
