import * as v from 'valibot';
import { second } from '@/lib/model/time';
import type { HttpClient, RequestOptions } from '@/lib/watch/http/http-client';
import { detail } from '@/lib/watch/http/response';

/** Short, since a read that hangs holds up the stop that would free it. */
const deadlineMs = 5 * second;
/** A step is three events, so this shows three rounds of four calls. */
const tailLength = 40;
/** The server's filter takes a class's full name. Each step leaves one of these. */
const stateUpdate = 'openhands.sdk.event.conversation_state.ConversationStateUpdateEvent';
const mostPages = 10;

const Time = v.pipe(v.string(), v.transform(Date.parse), v.finite());
/** By the server's wall clock, with no zone. Only differences between these mean anything. */
const WallTime = v.pipe(
  v.string(),
  v.transform((time) => (/(Z|[+-]\d\d:\d\d)$/.test(time) ? time : `${time}Z`)),
  Time,
);
const Text = v.pipe(
  v.array(v.object({ text: v.optional(v.string(), '') })),
  v.transform((parts) => parts.map(({ text }) => text).join('')),
);

const Conversation = v.object({
  id: v.string(),
  execution_status: v.picklist([
    ...(['running', 'waiting_for_confirmation'] as const),
    ...(['idle', 'paused', 'finished', 'error', 'stuck', 'deleting'] as const),
  ]),
  updated_at: Time,
  title: detail(v.string()),
  last_user_message_id: detail(v.string()),
  agent: detail(
    v.object({
      tool_concurrency_limit: detail(v.number()),
      llm: detail(v.object({ stream: v.boolean() })),
    }),
  ),
});
export type Conversation = v.InferOutput<typeof Conversation>;

const Event = v.pipe(
  v.object({
    id: v.string(),
    kind: v.string(),
    timestamp: WallTime,
    source: detail(v.string()),
    tool_name: detail(v.string()),
    tool_call_id: detail(v.string()),
    tool_call: detail(v.object({ arguments: v.pipe(v.string(), v.parseJson()) })),
    action: detail(v.object({ kind: v.string(), timeout: detail(v.number()) })),
    observation: detail(v.object({ content: Text })),
    llm_message: detail(v.object({ content: Text })),
    error: detail(v.string()),
    detail: detail(v.string()),
    classification: detail(v.object({ kind: v.string(), retryable: v.boolean() })),
    key: detail(v.string()),
    value: detail(v.string()),
    // An ACP agent's call.
    title: detail(v.string()),
    status: detail(v.string()),
    tool_kind: detail(v.string()),
    raw_input: v.optional(v.unknown()),
    raw_output: v.optional(v.unknown()),
  }),
  v.check(({ kind, tool_name }) => kind !== 'ActionEvent' || !!tool_name, 'a call has no tool'),
);
export type Event = v.InferOutput<typeof Event>;

export const isRunStart = ({ key, value }: Event) =>
  key === 'execution_status' && value === 'running';

/** Under a base path such as `/canvas`, Canvas redirects this. */
export const pathOf = (id: string) => `/conversations/${encodeURIComponent(id)}`;

export class Client {
  constructor(private readonly http: HttpClient) {}

  async version() {
    return (await this.http.request('/server_info', v.object({ version: v.string() }))).version;
  }

  /** It needs no thread, so it answers when nothing else does. */
  async health() {
    await this.http.request('/health', v.unknown(), { deadlineMs });
  }

  async list(status: Conversation['execution_status'], options: RequestOptions = { deadlineMs }) {
    const schema = v.object({ items: v.array(Conversation) });
    return (await this.http.request(`/api/conversations/search?status=${status}`, schema, options))
      .items;
  }

  conversation(id: string) {
    return this.http.request(`/api${pathOf(id)}`, Conversation, { deadlineMs });
  }

  /** Oldest first. It loads a conversation that is not in memory. */
  async tail(id: string) {
    return (await this.newestEvents(id, { limit: `${tailLength}` })).items.reverse();
  }

  /** The start of a run that is longer than its `tail`. */
  async runStartBefore(id: string, tail: Event[]) {
    let pageId = tail.length === tailLength ? tail[0]?.id : undefined;
    for (let pages = 0; pageId && pages < mostPages; pages++) {
      const page = await this.newestEvents(id, { kind: stateUpdate, page_id: pageId });
      const start = page.items.find(isRunStart);
      if (start) return start;
      pageId = page.next_page_id;
    }
    return undefined;
  }

  interrupt(id: string, signal: AbortSignal) {
    return this.command(id, 'interrupt', {}, signal);
  }

  reject(id: string, signal: AbortSignal) {
    return this.command(id, 'events/respond_to_confirmation', { accept: false }, signal);
  }

  prompt(id: string, text: string, signal: AbortSignal) {
    const message = { role: 'user', content: [{ type: 'text', text }], run: true };
    return this.command(id, 'events', message, signal);
  }

  private newestEvents(id: string, filter: Record<string, string>) {
    const query = new URLSearchParams({ sort_order: 'TIMESTAMP_DESC', ...filter });
    const schema = v.object({ items: v.array(Event), next_page_id: detail(v.string()) });
    return this.http.request(`/api${pathOf(id)}/events/search?${query}`, schema, { deadlineMs });
  }

  private async command(id: string, name: string, json: object, signal: AbortSignal) {
    await this.http.request(`/api${pathOf(id)}/${name}`, v.unknown(), { json, signal });
  }
}
