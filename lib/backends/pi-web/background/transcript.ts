import { type PiCall, toCall } from './calls';
import type { Client, Message } from './client';

/** Results can be large, so only the end is read, however long the transcript is. */
const tail = 12;
const tailForRunId = 200;
/** A message is dated by its first token. Its tools start after its last, at a cautious guess. */
const msPerToken = 50;

export interface Transcript {
  /** The timestamp of the message that began the newest run. */
  runId?: string;
  lastEntryId?: string;
  /** Finished siblings of a parallel batch are among them, until the whole batch ends. */
  openCalls: PiCall[];
  /** When the last message ended, if the turn goes on after it. */
  midTurnAt?: number;
}

/** A run begins with a prompt, or with an extension's message once the run before has ended. */
const beginsRun = ({ role }: Message, at: number, messages: Message[]) =>
  role === 'user' || (role === 'custom' && messages[at - 1]?.stopReason === 'stop');

const runIdIn = (messages: Message[] = []) => messages.findLast(beginsRun)?.timestamp?.toString();

function interpret(messages: Message[], localTime: (serverTime: number) => number) {
  const last = messages.findLast(({ role }) => ['user', 'assistant', 'toolResult'].includes(role));
  const endedAt =
    last?.timestamp && localTime(last.timestamp) + (last.usage?.output ?? 0) * msPerToken;
  const lastAt = Math.min(Date.now(), endedAt || Date.now());

  const at = messages.findLastIndex(({ role }) => role === 'assistant' || role === 'user');
  const { content, stopReason } = messages[at] ?? {};
  const wereRun = Array.isArray(content) && stopReason !== 'aborted' && stopReason !== 'error';
  const answered = new Set(messages.slice(at).map(({ toolCallId }) => toolCallId));
  const calls: PiCall[] = [];
  for (const { type, toolCallId, toolName, input } of wereRun ? content : []) {
    if (type !== 'toolCall' || !toolCallId || !toolName) continue;
    const position = calls.filter(({ tool }) => tool === toolName).length;
    calls.push({ ...toCall(toolCallId, toolName, input, lastAt), position });
  }
  const openCalls = calls.filter(({ id }) => !answered.has(id));
  const isMidTurn = last !== undefined && (last.role !== 'assistant' || openCalls.length > 0);
  return { runId: runIdIn(messages), openCalls, midTurnAt: isMidTurn ? lastAt : undefined };
}

/** `pageBack` looks further for the prompt of a long run. Undefined if there is no such session. */
export async function readTranscript(client: Client, sessionId: string, pageBack: boolean) {
  const context = await client.context(sessionId, tail);
  if (!context) return undefined;
  const transcript: Transcript = {
    ...interpret(context.messages, (time) => client.http.localTime(time)),
    lastEntryId: context.entryIds.at(-1),
  };
  if (pageBack && !transcript.runId && context.hasMore && context.oldestEntryId) {
    const older = await client.context(sessionId, tailForRunId, context.oldestEntryId);
    transcript.runId = runIdIn(older?.messages);
  }
  return transcript;
}
