import * as v from 'valibot';
import { second } from '@/lib/model/time';
import { addTotals } from '@/lib/model/totals';
import type { HttpClient, RequestOptions } from '@/lib/watch/http/http-client';
import { detail } from '@/lib/watch/http/response';

/** Short, since a read that hangs holds up the stop that would free it. */
const deadlineMs = 5 * second;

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

const Metrics = v.pipe(
  v.object({
    accumulated_cost: v.number(),
    accumulated_token_usage: v.object({ prompt_tokens: v.number(), completion_tokens: v.number() }),
  }),
  v.transform(({ accumulated_cost: cost, accumulated_token_usage: usage }) => ({
    cost,
    tokens: usage.prompt_tokens + usage.completion_tokens,
  })),
);
/** Since the conversation began: its agent's, its condenser's, and each finished subagent's. */
const Stats = v.pipe(
  v.object({ usage_to_metrics: v.record(v.string(), Metrics) }),
  v.transform((it) => addTotals({ tokens: 0, cost: 0 }, ...Object.values(it.usage_to_metrics))),
);

const Conversation = v.object({
  id: v.string(),
  execution_status: v.picklist([
    ...(['running', 'waiting_for_confirmation'] as const),
    ...(['idle', 'paused', 'finished', 'error', 'stuck', 'deleting'] as const),
  ]),
  updated_at: Time,
  title: detail(v.string()),
  workspace: detail(v.object({ working_dir: v.string() })),
  stats: detail(Stats),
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
    action: detail(
      v.object({ kind: v.string(), timeout: detail(v.number()), message: detail(v.string()) }),
    ),
    observation: detail(
      v.object({ content: Text, is_error: detail(v.boolean()), exit_code: detail(v.number()) }),
    ),
    llm_message: detail(v.object({ content: Text })),
    error: detail(v.string()),
    detail: detail(v.string()),
    classification: detail(v.object({ kind: v.string(), retryable: v.boolean() })),
    key: detail(v.string()),
    value: detail(v.union([v.string(), Stats])),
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

/** Under a base path such as `/canvas`, Canvas redirects this. */
export const pathOf = (id: string) => `/conversations/${encodeURIComponent(id)}`;

export class Client {
  constructor(private readonly http: HttpClient) {}

  async version() {
    return (await this.http.request('/server_info', v.object({ version: v.string() }))).version;
  }

  /** It needs no thread, so it answers when nothing else does. */
  health() {
    return this.http.request('/health', v.unknown(), { deadlineMs });
  }

  async list(status: Conversation['execution_status'], options: RequestOptions = { deadlineMs }) {
    const path = `/api/conversations/search?status=${status}`;
    return (await this.http.request(path, v.object({ items: v.array(Conversation) }), options))
      .items;
  }

  conversation(id: string) {
    return this.http.request(`/api${pathOf(id)}`, Conversation, { deadlineMs });
  }

  /** Newest first. It loads a conversation that is not in memory. */
  events(id: string, filter: Record<string, string>) {
    const query = new URLSearchParams({ sort_order: 'TIMESTAMP_DESC', ...filter });
    const schema = v.object({ items: v.array(Event), next_page_id: detail(v.string()) });
    return this.http.request(`/api${pathOf(id)}/events/search?${query}`, schema, { deadlineMs });
  }

  async command(id: string, name: string, json: object, signal: AbortSignal) {
    await this.http.request(`/api${pathOf(id)}/${name}`, v.unknown(), { json, signal });
  }
}
