import type { FinishedCall } from '@/lib/model/loops/call-loop';
import type { EarlyEnd } from '@/lib/model/snapshot';
import { type PiCall, toCall } from './calls';
import { type Client, type Message, optional, type Page, textOf } from './client';
import { earlyEndOf } from './early-end';

/** Results can be large, so only the end is read, however long the transcript is. */
const lastTurns = 3;
/** How many characters may be read in search of a long run's prompt. */
const searchBudget = 2_000_000;
const turnsDuringStop = 12;

export interface Transcript {
  /** The timestamp of the message that began the newest run, if that was found. */
  runId?: string;
  lastEntryId?: string;
  /** The server's timestamp of the last prompt, reply or result. */
  lastTimestamp?: number;
  /** Finished siblings of a parallel batch are among them, until the whole batch ends. */
  openCalls: PiCall[];
  /** When the last message ended, if the turn goes on after it. */
  midTurnAt?: number;
  /** The model's error, if the transcript ends with one. */
  modelError?: { text: string; at: number };
  /** The newest run's last ones. */
  finishedCalls?: FinishedCall[];
  /** What its end would mean if nothing ran. */
  earlyEnd?: EarlyEnd;
}

export const isTurnRole = (role: string) => ['user', 'assistant', 'toolResult'].includes(role);

/** A run begins with a prompt, or with an extension's message once the run before has ended. */
const beginsRun = ({ role }: Message, at: number, messages: Message[]) =>
  role === 'user' ||
  (role === 'custom' && ['stop', 'aborted'].includes(messages[at - 1]?.stopReason ?? ''));

const runIdIn = ({ messages }: Page) => messages.findLast(beginsRun)?.timestamp?.toString();

function openCallsIn(messages: Message[], startedAt: number) {
  const at = messages.findLastIndex(({ role }) => role === 'assistant' || role === 'user');
  const { content, stopReason } = messages[at] ?? {};
  if (!Array.isArray(content) || stopReason === 'aborted' || stopReason === 'error') return [];
  const calls: PiCall[] = [];
  for (const block of content) {
    if (!('toolCallId' in block)) continue;
    const { toolCallId, toolName, input } = block;
    const position = calls.filter(({ tool }) => tool === toolName).length;
    calls.push({ ...toCall(toolCallId, toolName, input, startedAt), position });
  }
  const answered = new Set(messages.slice(at).map(({ toolCallId }) => toolCallId));
  return calls.filter(({ id }) => !answered.has(id));
}

/** A provider's ids need not differ from message to message. */
export const finishedCallId = ({
  toolCallId,
  timestamp,
}: Pick<Message, 'toolCallId' | 'timestamp'>) => `${toolCallId} ${timestamp}`;

function finishedCallsIn(messages: Message[]) {
  const calls: FinishedCall[] = [];
  let reply: Message | undefined;
  for (const message of messages.slice(messages.findLastIndex(beginsRun) + 1)) {
    if (message.role === 'assistant') reply = message;
    const requests = Array.isArray(reply?.content)
      ? reply.content.filter((it) => 'toolName' in it)
      : [];
    const request = requests.find(({ toolCallId }) => toolCallId === message.toolCallId);
    if (!request) continue;
    const { toolName: tool, input } = request;
    const usage = request === requests[0] ? reply?.usage : undefined;
    calls.push({ id: finishedCallId(message), tool, input, result: textOf(message), usage });
  }
  return calls;
}

/** `repliedAt` is when the last reply ended, if that is known. */
function interpret(page: Page, client: Client, repliedAt?: number): Transcript {
  const turns = page.messages.filter(({ role }) => isTurnRole(role));
  const last = turns.at(-1);
  const isReply = last?.role === 'assistant';
  const endedAt = isReply ? repliedAt : last?.timestamp;
  const at = endedAt && Math.min(Date.now(), client.http.localTime(endedAt));
  const openCalls = openCallsIn(page.messages, at ?? Date.now());
  const modelError = { text: last?.errorMessage ?? '', at: at ?? Date.now() };
  return {
    runId: runIdIn(page),
    lastEntryId: page.entryIds?.at(-1),
    lastTimestamp: last?.timestamp,
    openCalls,
    midTurnAt: !isReply || openCalls.length > 0 ? at : undefined,
    modelError: last?.stopReason === 'error' ? modelError : undefined,
    finishedCalls: finishedCallsIn(page.messages),
    earlyEnd: earlyEndOf(turns, client),
  };
}

/** Pages back to the run's prompt, or to a message that was seen before, or until it costs too much. */
async function searchRunId(client: Client, sessionId: string, newest: Page, seenUpTo: number) {
  let page: Page | undefined = newest;
  let spent = newest.length;
  const wasSeen = ({ role, timestamp }: Message) =>
    isTurnRole(role) && timestamp && timestamp <= seenUpTo;
  for (let turns = lastTurns; page?.hasMore && page.oldestEntryId; turns *= 3) {
    if (spent > searchBudget || page.messages.some(wasSeen)) break;
    page = await client.page(sessionId, turns, page.oldestEntryId);
    const runId = page && runIdIn(page);
    if (runId) return runId;
    spent += page?.length ?? 0;
  }
  return undefined;
}

interface ReadOptions {
  /** Look further back for a long run's id, among the messages after this timestamp. */
  seenUpTo?: number;
  /**
   * Find out when the last reply ended. Its own timestamp is from before the model was asked, which
   * may be minutes earlier. Without this, its calls count from now.
   */
  date?: boolean;
}

/** Undefined if there is no such session. */
export async function readTranscript(client: Client, id: string, { seenUpTo, date }: ReadOptions) {
  const page = await client.page(id, lastTurns);
  if (!page) return undefined;
  let transcript = interpret(page, client);
  if (date && !transcript.midTurnAt && (transcript.openCalls.length > 0 || transcript.modelError)) {
    transcript = interpret(page, client, await client.writtenAt(id).catch(optional('file time')));
  }
  if (seenUpTo !== undefined && !transcript.runId) {
    transcript.runId = await searchRunId(client, id, page, seenUpTo).catch(optional('run id'));
  }
  return transcript;
}

/** The prompts that the agent has taken up since the one that began a run. */
export async function promptsAfter(client: Client, id: string, runId: string | undefined) {
  const { messages = [] } = (await client.page(id, turnsDuringStop)) ?? {};
  return messages
    .filter(({ role, timestamp = 0 }) => role === 'user' && timestamp > Number(runId))
    .map(textOf);
}
