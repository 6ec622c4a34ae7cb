import * as v from 'valibot';
import { optional } from '@/lib/backends/kit/polling';
import { ignoreNotFound } from '@/lib/model/failure';
import { second } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { detail, parseResponse } from '@/lib/watch/http/response';
import { beginsRun, isTurn, type Message, messageSchema } from './messages';

/** Results can be large, so only the end is read, however long the transcript is. */
const lastTurns = 3;
/** How many characters may be read in search of a long run's prompt. */
const searchBudget = 2_000_000;

/** What a server has shown that it does. */
export interface Features {
  /** Its streams carry what a call prints. */
  sendsOutput: boolean;
  /** It drops a session that has ignored an abort for long enough. */
  dropsHungSessions: boolean;
}

export const queueEntries = { steering: v.array(v.string()), followUp: v.array(v.string()) };
export const promptsOf = ({ steering, followUp }: Record<keyof typeof queueEntries, string[]>) => [
  ...steering,
  ...followUp,
];
const queueSchema = v.pipe(v.object(queueEntries), v.transform(promptsOf));

const flag = v.optional(v.boolean(), false);
const stateSchema = v.object({
  isStreaming: v.boolean(),
  isPromptRunning: flag,
  isBashRunning: flag,
  isCompacting: flag,
  queuedMessages: detail(queueSchema),
});
export type AgentState = v.InferOutput<typeof stateSchema>;

const pageSchema = v.object({
  messages: v.array(messageSchema),
  entryIds: detail(v.array(v.string())),
  oldestEntryId: detail(v.string()),
  hasMore: detail(v.boolean()),
});

const infoSchema = v.object({
  id: v.string(),
  cwd: detail(v.string()),
  name: detail(v.string()),
  relation: detail(v.object({ parentSessionId: v.string(), description: detail(v.string()) })),
  // A first prompt can be many kilobytes, and there can be thousands of them.
  firstMessage: detail(
    v.pipe(
      v.string(),
      v.transform((text) => [...text.slice(0, 200)].join('')),
    ),
  ),
});
export type SessionInfo = v.InferOutput<typeof infoSchema>;

export const commandsSchema = v.object({
  commands: v.array(v.object({ name: v.string(), description: detail(v.string()) })),
});

const id = encodeURIComponent;
const infoPath = (sessionId: string) =>
  `/api/sessions/${id(sessionId)}?tail=1&tree=summary&deferThinking&deferMedia`;

/** pi-web's HTTP API, as far as it is used. */
export class Client {
  readonly features: Features = { sendsOutput: false, dropsHungSessions: false };

  constructor(readonly http: HttpClient) {}

  async running() {
    const schema = v.object({
      runningSessionIds: v.array(v.string()),
      sessionListVersion: v.optional(v.unknown()),
    });
    const response = await this.http.request('/api/agent/running', schema);
    // Neither can be asked for, and the releases that number their list do both.
    if (response.sessionListVersion !== undefined) {
      this.features.sendsOutput = this.features.dropsHungSessions = true;
    }
    return response;
  }

  async list() {
    const schema = v.object({ sessions: v.array(infoSchema) });
    return (await this.http.request('/api/sessions', schema)).sessions;
  }

  async info(sessionId: string) {
    return (await this.http.request(infoPath(sessionId), v.object({ info: infoSchema }))).info;
  }

  /** When its file was last written, by the server's clock. */
  async writtenAt(sessionId: string) {
    const modified = v.pipe(v.string(), v.transform(Date.parse), v.number());
    const schema = v.object({ info: v.object({ modified }) });
    return (await this.http.request(infoPath(sessionId), schema)).info.modified;
  }

  /** Undefined if the session is not loaded. It waits for extensions to load, and they may hang. */
  async state(sessionId: string) {
    const schema = v.variant('running', [
      v.object({ running: v.literal(true), state: stateSchema }),
      v.object({ running: v.literal(false) }),
    ]);
    const options = { deadlineMs: 2 * second };
    const response = await this.http.request(`/api/agent/${id(sessionId)}`, schema, options);
    return response.running ? response.state : undefined;
  }

  /** The same by a command, which loads a cold session. */
  askState(sessionId: string, signal: AbortSignal) {
    return this.ask(sessionId, { type: 'get_state' }, stateSchema, signal);
  }

  /**
   * The last `turns` prompts and replies with their results, or those before an entry. Undefined
   * for a session that doesn't exist.
   */
  async page(sessionId: string, turns: number, before?: string) {
    const query = `tail=${turns}&deferMedia${before ? `&before=${id(before)}` : ''}`;
    const response = await this.http
      .request(
        `/api/sessions/${id(sessionId)}/context?${query}`,
        v.object({ context: v.unknown() }),
      )
      .catch(ignoreNotFound);
    if (!response) return undefined;
    const page = parseResponse(pageSchema, response.context);
    return { ...page, length: JSON.stringify(response).length };
  }

  /**
   * The transcript's end. With `seenUpTo`, it reaches back to the run's prompt, or to a message of
   * that timestamp, or until that costs too much.
   */
  async messages(sessionId: string, seenUpTo = Infinity) {
    let page = await this.page(sessionId, lastTurns);
    if (!page) return undefined;
    const lastPage = page;
    let { messages, length, entryIds } = page;
    const wasSeen = (it: Message) => isTurn(it) && it.timestamp && it.timestamp <= seenUpTo;
    for (let turns = lastTurns; page?.hasMore && page.oldestEntryId; turns *= 3) {
      if (length > searchBudget || messages.some(beginsRun) || messages.some(wasSeen)) break;
      page = await this.page(sessionId, turns, page.oldestEntryId).catch(optional('run id'));
      messages = [...(page?.messages ?? []), ...messages];
      length += page?.length ?? 0;
    }
    const hasSearched = page !== lastPage;
    return { messages, lastEntryId: entryIds?.at(-1), hasSearched, hasSearchFailed: !page };
  }

  /** Any command loads a cold session, and restarts the time after which a hung one is dropped. */
  async command(sessionId: string, json: object, signal: AbortSignal) {
    await this.ask(sessionId, json, v.optional(v.unknown()), signal);
  }

  clearQueue(sessionId: string, signal: AbortSignal) {
    return this.ask(sessionId, { type: 'clear_queue' }, queueSchema, signal);
  }

  async commands(sessionId: string, signal: AbortSignal) {
    return (await this.ask(sessionId, { type: 'get_commands' }, commandsSchema, signal)).commands;
  }

  async models(cwd = '') {
    const model = v.object({ id: v.string(), provider: v.string(), name: detail(v.string()) });
    const schema = v.object({ modelList: v.array(model) });
    const { modelList } = await this.http.request(`/api/models?cwd=${id(cwd)}`, schema);
    return modelList.map((it) => ({ ...it, name: it.name ?? it.id }));
  }

  async abortSubagent(sessionId: string, signal: AbortSignal) {
    const options = { json: { action: 'abort' }, signal };
    await this.http.request(`/api/subagents/${id(sessionId)}`, v.unknown(), options);
  }

  async version() {
    const schema = v.object({ currentVersion: v.string() });
    return (await this.http.request('/api/app-update', schema)).currentVersion;
  }

  private async ask<Data>(
    sessionId: string,
    json: object,
    data: v.GenericSchema<unknown, Data>,
    signal: AbortSignal,
  ) {
    const schema = v.object({ success: v.literal(true), data });
    const path = `/api/agent/${id(sessionId)}`;
    return (await this.http.request(path, schema, { json, signal })).data as Data;
  }
}
