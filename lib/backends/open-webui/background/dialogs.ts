import * as v from 'valibot';
import { wholeInput } from '@/lib/backends/kit/forms';
import { hasStatus } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { describeArgs, line } from '@/lib/model/sanitize';
import type { Actor, Question } from '@/lib/model/snapshot';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { detail } from '@/lib/watch/http/response';
import type { Message } from './client';
import type { Pages } from './pages';
import { inputOf, openCalls } from './turns';

const Asked = v.object({ questions: v.array(v.object({ question: v.string() })) });
const Plugins = v.array(v.object({ id: v.string(), type: v.string(), is_active: v.boolean() }));
const Tools = v.array(v.object({ id: v.string(), specs: v.array(v.object({ name: v.string() })) }));
const Source = v.object({ content: detail(v.string()) });

/** The questions that the server itself knows of: `ask_user`, and a call's approval. */
export function questionOf(reply: Message, askerId = ''): Question | undefined {
  const call = openCalls(reply).find(({ status = '' }) => /^pending|approval/.test(status));
  if (!call) return undefined;
  const input = inputOf(call);
  if (call.name === 'ask_user' && v.is(Asked, input)) {
    return { text: input.questions.map(({ question }) => question).join('\n') };
  }
  const id = JSON.stringify([reply.id, call.call_id]);
  const isPlain = call.name !== 'ask_user' && input !== undefined;
  return {
    text: msg('webui_approve', call.name ?? '', line(describeArgs(input), 200)),
    form: isPlain ? { id, askerId, text: wholeInput(input) } : undefined,
  };
}

/** Python code needs `__event_call__` to open a dialog. Code that the user can't read may use it. */
const mayAsk = (source: string | undefined) => source?.includes('event_call') ?? true;

/** A tool's method gets only the parameters that it names. */
const methodOf = (source: string | undefined, name: string) =>
  source?.split(/\bdef\s+/).findLast((part) => part.startsWith(`${name}(`)) ?? source;

/** Stands for the filters and pipes, which run while no call does. */
const noTool = '';

function toolsOf(reply: Message) {
  const tools = openCalls(reply).map(({ name = noTool }) => name);
  return tools.length > 0 ? tools : [noTool];
}

/**
 * Tells a reply that waits in a dialog from one that hangs. To the server they look the same, so it
 * takes a page that would show the dialog, or code that can't open one.
 */
export class Dialogs {
  /** By reply and tool, since the code may be edited between two runs. */
  private readonly canAsk = new Map<string, boolean>();

  constructor(
    private readonly chatId: string,
    private readonly http: HttpClient,
    private readonly pages: Pages,
  ) {}

  /** Reads the code that the reply is in, where the pages leave a doubt. */
  async readCode(reply: Message) {
    const { pages, chatId } = this;
    const isClear = pages.wouldShowDialog(chatId, reply.id) && !pages.dialogIn(chatId);
    for (const tool of isClear || questionOf(reply) ? [] : toolsOf(reply)) {
      const key = `${reply.id} ${tool}`;
      if (!this.canAsk.has(key)) this.canAsk.set(key, await this.mayCodeAsk(tool));
    }
  }

  judge(reply: Message): Pick<Actor, 'question' | 'doubt'> {
    const canAsk = toolsOf(reply).some((tool) => this.canAsk.get(`${reply.id} ${tool}`) ?? true);
    const dialog = this.pages.dialogIn(this.chatId);
    if (dialog && (canAsk || !dialog.mayBeApps)) return { question: { text: dialog.text } };
    if (!dialog && (!canAsk || this.pages.wouldShowDialog(this.chatId, reply.id))) return {};
    return { doubt: { title: msg('webui_doubt_title'), text: msg('webui_doubt') } };
  }

  private async mayCodeAsk(tool: string) {
    if (tool === noTool) {
      for (const { id, type, is_active } of await this.http.request(
        '/api/v1/functions/',
        Plugins,
      )) {
        if (is_active && type !== 'action' && mayAsk(await this.source('functions', id)))
          return true;
      }
      return false;
    }
    for (const { id, specs } of await this.http.request('/api/v1/tools/list', Tools)) {
      // Where two have the same name, the later gets its id in front.
      const method = specs.find(({ name }) => tool === name || tool === `${id}_${name}`);
      if (method && mayAsk(methodOf(await this.source('tools', id), method.name))) return true;
    }
    return false;
  }

  /** Undefined for a user who may not edit it. */
  private source(kind: 'tools' | 'functions', id: string) {
    return this.http.request(`/api/v1/${kind}/id/${encodeURIComponent(id)}`, Source).then(
      ({ content }) => content,
      (error) => (hasStatus(error, 401, 403) ? undefined : Promise.reject(error)),
    );
  }
}
