import type { Message, Part, ToolPart } from '../schema';

/** The same call with the same result, this many times in a row, is a loop. */
const loopLength = 3;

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

export function childIdOf({ tool, state }: ToolPart) {
  const id = state.metadata?.sessionId;
  return tool === 'task' && typeof id === 'string' ? id : undefined;
}

/** Takes a run's calls, oldest first. `request` is the tool with its arguments. */
export function isLoop(calls: { request: unknown; isOpen: boolean; result?: string }[]) {
  const finished = calls.filter(({ isOpen }) => !isOpen).slice(-loopLength);
  const recent = [...finished, ...calls.filter(({ isOpen }) => isOpen)];
  const isUniform = (values: unknown[]) => new Set(values).size === 1;
  return (
    finished.length === loopLength &&
    isUniform(recent.map(({ request }) => JSON.stringify(request))) &&
    isUniform(finished.map(({ result }) => result))
  );
}

export const isRepeating = (tail: Message[], promptId: string | undefined) =>
  isLoop(
    toolParts(tail.filter(({ info }) => info.parentID === promptId)).map((part) => ({
      request: [part.tool, part.state.input],
      isOpen: isOpen(part),
      result: part.state.output ?? part.state.error,
    })),
  );
