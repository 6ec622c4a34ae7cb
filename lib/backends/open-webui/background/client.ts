import * as v from 'valibot';
import { hasStatus, ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { detail } from '@/lib/watch/http/response';

const Seconds = v.pipe(
  v.number(),
  v.transform((seconds) => seconds * second),
);

const Row = v.object({ id: v.string(), updated_at: Seconds, active: v.boolean() });
export type Row = v.InferOutput<typeof Row>;

/** Loose, since any change in one is progress. */
const Item = v.pipe(
  v.looseObject({
    type: v.string(),
    status: detail(v.string()),
    call_id: detail(v.string()),
    approved: detail(v.boolean()),
    name: detail(v.string()),
    arguments: detail(v.string()),
    content: detail(v.array(v.looseObject({ text: detail(v.string()) }))),
    output: v.optional(v.unknown()),
  }),
  v.check(({ type, status }) => type !== 'function_call' || !!status, 'a call has no status'),
  v.check(
    ({ type, content }) => type !== 'message' || !!content?.every(({ text }) => text !== undefined),
    'a message has no text',
  ),
);
export type Item = v.InferOutput<typeof Item>;

const Message = v.pipe(
  v.object({
    parentId: detail(v.string()),
    role: v.string(),
    done: detail(v.boolean()),
    timestamp: detail(Seconds),
    model: detail(v.string()),
    content: detail(v.string()),
    output: v.nullish(v.array(Item), []),
    meta: detail(v.object({ task_id: v.string() })),
    error: detail(v.object({ content: v.unknown() })),
    usage: detail(v.object({ total_tokens: detail(v.number()), cost: detail(v.number()) })),
    /** What a tool reports as it goes, and what it shows in place of text. */
    statusHistory: detail(v.array(v.unknown())),
    files: detail(v.array(v.unknown())),
    embeds: detail(v.array(v.unknown())),
  }),
  // An imported reply has neither.
  v.check(({ meta, done }) => !meta || done !== undefined, 'a reply has no done'),
);
export type Message = v.InferOutput<typeof Message> & { id: string };

const Chat = v.object({
  title: detail(v.string()),
  chat: v.object({
    history: v.object({
      currentId: v.nullable(v.string()),
      messages: v.record(v.string(), Message),
    }),
    params: detail(v.object({ tool_approval_mode: v.string() })),
    files: detail(v.array(v.unknown())),
  }),
});

const Config = v.object({
  version: detail(v.string()),
  features: v.looseObject({}),
  ui: detail(v.looseObject({})),
});

const allChats = '/api/v1/chats/list?include_pinned=true&include_folders=true';
const latestChats = allChats.replace('?', '?page=1&');
export const pageSize = 60;

const encode = encodeURIComponent;
export const pathOf = (id: string) => `/c/${encode(id)}`;

export class Client {
  constructor(private readonly http: HttpClient) {}

  /** Not from `/api/version`, which is how a page shows that its socket has connected. */
  async version() {
    return (await this.http.request('/api/config', Config)).version;
  }

  /**
   * Throws unless the server shows replies as they run: without that every run looks silent. Nothing
   * says so outright, but two settings came with it.
   */
  async requireLiveReplies() {
    const { features, ui = {} } = await this.http.request('/api/config', Config);
    if ('enable_tool_permissions' in features || 'default_interface_settings' in ui) return;
    // They are left out for one who is signed out too.
    await this.http.request(latestChats, v.array(v.object({})));
    throw new ServerError({ cause: 'not-understood', text: msg('webui_too_old') });
  }

  /** The user's latest, or all. One is `active` while it has both a task and an unfinished reply. */
  list(which: 'latest' | 'all' = 'latest') {
    return this.http.request(which === 'all' ? allChats : latestChats, v.array(Row));
  }

  /** All of it: there is no way to ask for its end. Undefined if it doesn't exist. */
  async chat(id: string) {
    try {
      const { title, chat } = await this.http.request(`/api/v1/chats/${encode(id)}`, Chat);
      const messages = Object.entries(chat.history.messages).map(([id, it]) => ({ ...it, id }));
      const current = messages.find(({ id }) => id === chat.history.currentId);
      return { title, messages, current, params: chat.params, files: chat.files };
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      // A missing chat gets a 401 too. The list fails only for one who is signed out.
      await this.list();
      return undefined;
    }
  }

  async taskIds(id: string) {
    const schema = v.object({ task_ids: v.array(v.string()) });
    return (await this.http.request(`/api/tasks/chat/${encode(id)}`, schema)).task_ids;
  }

  /** With no task, it marks unfinished replies as done, and rejects what they ask. */
  stop(id: string, signal: AbortSignal) {
    return this.post(`/tasks/chat/${encode(id)}/stop`, {}, signal);
  }

  async models() {
    const schema = v.object({ data: v.array(v.object({ id: v.string(), name: v.string() })) });
    return (await this.http.request('/api/models', schema)).data;
  }

  resolve(id: string, replyId: string, json: object, signal: AbortSignal) {
    return this.post(`/v1/chats/${encode(id)}/messages/${encode(replyId)}/resolve`, json, signal);
  }

  /** Sends an event to the user's open pages. */
  announce(id: string, replyId: string, type: `chat:${string}`, signal: AbortSignal) {
    const path = `/api/v1/chats/${encode(id)}/messages/${encode(replyId)}/event`;
    return this.http.request(path, v.literal(true), { json: { type, data: {} }, signal });
  }

  async post(path: string, json: object, signal: AbortSignal) {
    await this.http.request(`/api${path}`, v.unknown(), { json, signal });
  }
}

export type Chat = NonNullable<Awaited<ReturnType<Client['chat']>>>;
