import * as v from 'valibot';
import { ServerError } from '@/lib/model/failure';
import type { Json } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Host, PageRequest, Prompt } from '@/lib/watch/backend';
import { detail } from '@/lib/watch/http/response';
import type { Client } from './client';

const remembered = 30;

/** What the page chose for a reply. The server doesn't store it. */
const Choices = v.object({
  session_id: detail(v.string()),
  tool_ids: detail(v.array(v.string())),
  filter_ids: detail(v.array(v.string())),
  skill_ids: detail(v.array(v.string())),
  terminal_id: detail(v.string()),
  features: detail(v.looseObject({})),
  params: detail(v.looseObject({})),
  variables: detail(v.looseObject({})),
  messages: detail(
    v.pipe(
      v.array(v.looseObject({ role: v.string() })),
      v.filterItems(({ role }) => role === 'system'),
    ),
  ),
});
const Completion = v.object({ id: v.string(), chat_id: detail(v.string()) });

/** Sends a prompt as the page would have, with the tools and settings of the reply before it. */
export class Prompts {
  private readonly choices: Map<string, object>;

  constructor(
    private readonly client: Client,
    private readonly host: Host,
  ) {
    this.choices = new Map(host.savedState as [string, object][] | undefined);
  }

  /** Returns the chat's id. A new chat has none yet. */
  note({ url, json }: PageRequest) {
    const resolved = /^\/api\/v1\/chats\/([^/]+)\/messages\//.exec(url.pathname)?.[1];
    const sent = v.safeParse(Completion, json);
    if (resolved || !sent.success) return resolved;
    this.remember(sent.output.id, v.parse(Choices, json));
    return sent.output.chat_id;
  }

  async send({ sessionId, text }: Prompt, signal: AbortSignal) {
    const chat = await this.client.chat(sessionId);
    const last = chat?.current;
    if (!last?.model) throw new ServerError({ cause: 'refused', detail: 'the chat has no model' });
    // Where the user's choice is not known, no tool may run unasked.
    const params = { ...chat?.params, tool_approval_mode: 'ask' };
    const choices = this.choices.get(last.id) ?? { session_id: 'unstick', params };
    const id = crypto.randomUUID();
    const user_message = {
      id: crypto.randomUUID(),
      role: 'user',
      content: text,
      parentId: last.id,
      childrenIds: [id],
      models: [last.model],
      timestamp: Math.floor(Date.now() / second),
    };
    this.remember(id, choices);
    const ids = { id, chat_id: sessionId, parent_id: last.id };
    await this.client.complete(
      { ...choices, ...ids, stream: true, model: last.model, files: chat?.files, user_message },
      signal,
    );
    // A page that has run the last reply itself doesn't move on to this one unasked.
    await this.client
      .announce(sessionId, id, 'chat:reload', signal)
      .catch((error) => logFailure('reload', error));
  }

  private remember(replyId: string, choices: object) {
    this.choices.set(replyId, choices);
    for (const id of [...this.choices.keys()].slice(0, -remembered)) this.choices.delete(id);
    void this.host.saveState([...this.choices] as Json);
  }
}
