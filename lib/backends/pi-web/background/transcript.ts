import { type PiCall, toCall } from './calls';
import { type Client, type Message, optional, type Page } from './client';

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

/** `repliedAt` is when the last reply ended, if that is known. */
function interpret(page: Page, { http }: Client, repliedAt?: number): Transcript {
  const last = page.messages.findLast(({ role }) => isTurnRole(role));
  const isReply = last?.role === 'assistant';
  const endedAt = isReply ? repliedAt : last?.timestamp;
  const at = endedAt && Math.min(Date.now(), http.localTime(endedAt));
  const openCalls = openCallsIn(page.messages, at ?? Date.now());
  const modelError = { text: last?.errorMessage ?? '', at: at ?? Date.now() };
  return {
    runId: runIdIn(page),
    lastEntryId: page.entryIds?.at(-1),
    lastTimestamp: last?.timestamp,
    openCalls,
    midTurnAt: !isReply || openCalls.length > 0 ? at : undefined,
    modelError: last?.stopReason === 'error' ? modelError : undefined,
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
    .map(({ content }) =>
      Array.isArray(content)
        ? content.map((block) => ('text' in block && block.text) || '').join('')
        : (content ?? ''),
    );
}
