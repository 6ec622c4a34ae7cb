import * as v from 'valibot';
import { optional } from '@/lib/backends/kit/polling';
import { ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { PageRequest, Prompt } from '@/lib/watch/backend';
import { detail } from '@/lib/watch/http/response';
import type { Client } from './client';
import type { Memory } from './memory';
import type { Pages } from './pages';

const passedOn = [
  ...['stream', 'stream_options', 'model_item', 'tool_ids', 'tool_servers'],
  ...['filter_ids', 'skill_ids', 'terminal_id', 'features', 'variables'],
];

/** What the page chose for a reply, and none of what the user wrote. */
const Choices = v.object({
  ...v.entriesFromList(passedOn, v.optional(v.unknown())),
  session_id: detail(v.string()),
  params: detail(v.looseObject({})),
  messages: detail(
    v.pipe(
      v.array(v.looseObject({ role: v.string() })),
      v.filterItems(({ role }) => role === 'system'),
    ),
  ),
});
const Completion = v.object({
  id: v.string(),
  chat_id: detail(v.string()),
  parent_id: detail(v.string()),
});

/** Sends a prompt as the page would have, with the tools and settings of the reply before it. */
export class Prompts {
  constructor(
    private readonly client: Client,
    private readonly memory: Memory,
    private readonly pages: Pages,
  ) {}

  /** Returns the chat's id. A new chat has none yet. */
  note({ url, json, tabId }: PageRequest) {
    const resolved = /^\/api\/v1\/chats\/([^/]+)\/messages\//.exec(url.pathname)?.[1];
    const sent = v.safeParse(Completion, json);
    if (resolved || !sent.success) return resolved;
    const { id, chat_id, parent_id } = sent.output;
    if (chat_id?.startsWith('temporary:')) return undefined;
    const choices = v.parse(Choices, json);
    this.memory.noteRequest(id, { tabId, at: Date.now(), choices }, parent_id);
    return chat_id;
  }

  /** Why no prompt can follow this reply, if none can. */
  obstacle(chatId: string, replyId: string) {
    if (this.pages.hasQueueFor(chatId)) return msg('webui_no_continue_queue');
    if (!this.memory.requestOf(replyId)) return msg('webui_no_continue_tools');
    // A dialog sent to a dead socket returns an error, which a tool may take for a yes.
    return this.pages.senderOf(replyId) ? undefined : msg('webui_no_continue_socket');
  }

  async send({ sessionId, text, model: chosen }: Prompt, signal: AbortSignal) {
    const chat = await this.client.chat(sessionId);
    const last = chat?.current;
    if (!chat || !last?.model) {
      throw new ServerError({ cause: 'refused', detail: 'the chat has no model' });
    }
    const [sent, obstacle] = [this.memory.requestOf(last.id), this.obstacle(sessionId, last.id)];
    if (!sent || obstacle) throw new ServerError({ cause: 'refused', text: obstacle });

    const [id, model] = [crypto.randomUUID(), chosen?.id ?? last.model];
    // The page's description of the model would be that of the last one.
    const choices = chosen ? { ...sent.choices, model_item: undefined } : sent.choices;
    const user_message = {
      id: crypto.randomUUID(),
      role: 'user',
      content: text,
      parentId: last.id,
      childrenIds: [id],
      models: [model],
      timestamp: Math.floor(Date.now() / second),
    };
    // The user may have switched approvals on since.
    const asks = chat.params?.tool_approval_mode === 'ask';
    const params = { ...sent.choices.params, ...(asks && chat.params) };
    const ids = { id, chat_id: sessionId, parent_id: last.id };
    this.memory.noteRequest(id, { ...sent, choices, at: Date.now() });
    await this.client.post(
      '/chat/completions',
      { ...choices, ...ids, params, model, files: chat.files, user_message },
      signal,
    );
    // A page that has run the last reply itself doesn't move on to this one unasked.
    await this.client.announce(sessionId, id, 'chat:reload', signal).catch(optional('reload'));
  }
}
