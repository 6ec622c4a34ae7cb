import { type PiCall, toCall } from './calls';
import { type Client, type Message, optional, type Page } from './client';

/** Results can be large, so only the end is read, however long the transcript is. */
const lastTurns = 3;
/** How many characters may be read in search of a long run's prompt. */
const searchBudget = 2_000_000;
/** A message is dated by its start. Its tools start after its last token, at a cautious guess. */
const msPerToken = 50;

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
  for (const { type, toolCallId, toolName, input } of content) {
    if (type !== 'toolCall' || !toolCallId || !toolName) continue;
    const position = calls.filter(({ tool }) => tool === toolName).length;
    calls.push({ ...toCall(toolCallId, toolName, input, startedAt), position });
  }
  const answered = new Set(messages.slice(at).map(({ toolCallId }) => toolCallId));
  return calls.filter(({ id }) => !answered.has(id));
}

function interpret(page: Page, localTime: (serverTime: number) => number): Transcript {
  const last = page.messages.findLast(({ role }) => isTurnRole(role));
  const endedAt =
    last?.timestamp && localTime(last.timestamp) + (last.usage?.output ?? 0) * msPerToken;
  const at = Math.min(Date.now(), endedAt || Date.now());
  const openCalls = openCallsIn(page.messages, at);
  const isMidTurn = last !== undefined && (last.role !== 'assistant' || openCalls.length > 0);
  return {
    runId: runIdIn(page),
    lastEntryId: page.entryIds.at(-1),
    lastTimestamp: last?.timestamp,
    openCalls,
    midTurnAt: isMidTurn ? at : undefined,
    modelError: last?.stopReason === 'error' ? { text: last.errorMessage ?? '', at } : undefined,
  };
}

/** Pages back to the run's prompt, or to an entry that was read before, or until it costs too much. */
async function searchRunId(client: Client, sessionId: string, newest: Page, readUpTo?: string) {
  let page: Page | undefined = newest;
  let spent = newest.length;
  for (let turns = lastTurns; page?.hasMore && page.oldestEntryId; turns *= 3) {
    if (spent > searchBudget || (readUpTo && page.entryIds.includes(readUpTo))) break;
    page = await client.page(sessionId, turns, page.oldestEntryId);
    const runId = page && runIdIn(page);
    if (runId) return runId;
    spent += page?.length ?? 0;
  }
  return undefined;
}

/** Undefined if there is no such session. With `search`, a long run's id is looked for too. */
export async function readTranscript(
  client: Client,
  sessionId: string,
  search?: { readUpTo?: string },
) {
  const page = await client.page(sessionId, lastTurns);
  if (!page) return undefined;
  const transcript = interpret(page, (time) => client.http.localTime(time));
  if (search && !transcript.runId) {
    const searching = searchRunId(client, sessionId, page, search.readUpTo);
    transcript.runId = await searching.catch(optional('run id'));
  }
  return transcript;
}
