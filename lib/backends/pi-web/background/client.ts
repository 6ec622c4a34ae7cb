import * as v from 'valibot';
import type { HttpClient } from '@/lib/background/http/http-client';
import { parseJson } from '@/lib/background/http/response';
import { hasStatus } from '@/lib/model/failure';
import { second } from '@/lib/model/time';

const queueSchema = v.object({ steering: v.array(v.string()), followUp: v.array(v.string()) });
const promptsOf = ({ steering, followUp }: v.InferOutput<typeof queueSchema>) => [
  ...steering,
  ...followUp,
];

const stateSchema = v.object({
  isStreaming: v.boolean(),
  isPromptRunning: v.boolean(),
  isBashRunning: v.boolean(),
  isCompacting: v.boolean(),
  queuedMessages: v.pipe(queueSchema, v.transform(promptsOf)),
});
export type AgentState = v.InferOutput<typeof stateSchema>;

const blockSchema = v.object({
  type: v.string(),
  toolCallId: v.optional(v.string()),
  toolName: v.optional(v.string()),
  input: v.optional(v.unknown()),
});

const messageSchema = v.object({
  role: v.string(),
  timestamp: v.optional(v.number()),
  content: v.optional(v.union([v.string(), v.array(blockSchema)])),
  toolCallId: v.optional(v.string()),
  stopReason: v.optional(v.string()),
  usage: v.optional(v.object({ output: v.optional(v.number()) })),
});
export type Message = v.InferOutput<typeof messageSchema>;

const contextSchema = v.object({
  messages: v.array(messageSchema),
  entryIds: v.array(v.string()),
  oldestEntryId: v.nullish(v.string()),
  hasMore: v.optional(v.boolean()),
});

const listedSchema = v.object({
  id: v.string(),
  cwd: v.string(),
  name: v.nullish(v.string()),
  firstMessage: v.nullish(v.string()),
});
export type Listed = v.InferOutput<typeof listedSchema>;

export const commandsSchema = v.object({
  commands: v.array(v.object({ name: v.string(), description: v.optional(v.string()) })),
});

/** The heartbeat comes every 30 s. */
export const deadStreamMs = 40 * second;

const id = encodeURIComponent;

/** pi-web's HTTP API, as far as it is used. */
export class Client {
  constructor(readonly http: HttpClient) {}

  running() {
    const schema = v.object({
      runningSessionIds: v.array(v.string()),
      sessionListVersion: v.optional(v.unknown()),
    });
    return this.http.request('/api/agent/running', schema);
  }

  async list() {
    const schema = v.object({ sessions: v.array(listedSchema) });
    return (await this.http.request('/api/sessions', schema)).sessions;
  }

  /** Undefined if it can't be had: the call waits for extensions to load, and they may hang. */
  async state(sessionId: string) {
    const schema = v.object({ state: v.optional(stateSchema) });
    const options = { signal: AbortSignal.timeout(2 * second) };
    const answer = this.http.request(`/api/agent/${id(sessionId)}`, schema, options);
    return (await answer.catch(() => undefined))?.state;
  }

  /** The last messages, or those before an entry. Undefined for a session that doesn't exist. */
  async context(sessionId: string, tail: number, before?: string) {
    const query = `tail=${tail}&deferThinking&deferMedia${before ? `&before=${id(before)}` : ''}`;
    const path = `/api/sessions/${id(sessionId)}/context?${query}`;
    try {
      return (await this.http.request(path, v.object({ context: contextSchema }))).context;
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  events(sessionId: string, signal: AbortSignal, onEvents: (events: unknown[]) => void) {
    const onData = (data: string[]) => onEvents(data.map(parseJson));
    const options = { signal, onData, silenceMs: deadStreamMs };
    return this.http.stream(`/api/agent/${id(sessionId)}/events`, options);
  }

  /** Any command loads a cold session, and restarts the time after which a hung one is dropped. */
  async command(sessionId: string, json: object, signal: AbortSignal) {
    await this.ask(sessionId, json, v.unknown(), signal);
  }

  async clearQueue(sessionId: string, signal: AbortSignal) {
    return promptsOf(await this.ask(sessionId, { type: 'clear_queue' }, queueSchema, signal));
  }

  async commands(sessionId: string, signal: AbortSignal) {
    return (await this.ask(sessionId, { type: 'get_commands' }, commandsSchema, signal)).commands;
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
    const answer = await this.http.request(`/api/agent/${id(sessionId)}`, schema, {
      json,
      signal,
    });
    return answer.data as Data;
  }
}
