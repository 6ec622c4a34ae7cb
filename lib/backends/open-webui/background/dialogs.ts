import { msg } from '@/lib/model/message';
import type { Actor } from '@/lib/model/snapshot';
import { logFailure } from '@/lib/platform/log';
import type { Client, Message } from './client';
import type { Pages } from './pages';
import { openCalls } from './reply';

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
    private readonly client: Client,
    private readonly pages: Pages,
  ) {}

  /** Reads the code that the reply is in, where the pages leave a doubt. */
  async readCode(reply: Message) {
    if (this.pages.wouldShowDialog(this.chatId, reply.id) && !this.pages.dialogIn(this.chatId))
      return;
    try {
      for (const tool of toolsOf(reply)) {
        const key = `${reply.id} ${tool}`;
        if (!this.canAsk.has(key)) this.canAsk.set(key, (await this.sourcesOf(tool)).some(mayAsk));
      }
    } catch (error) {
      logFailure('tool source', error);
    }
  }

  judge(reply: Message): Pick<Actor, 'question' | 'doubt'> {
    const canAsk = toolsOf(reply).some((tool) => this.canAsk.get(`${reply.id} ${tool}`) ?? true);
    const dialog = this.pages.dialogIn(this.chatId);
    if (dialog && (canAsk || !dialog.mayBeApps)) return { question: { text: dialog.text } };
    if (!dialog && (!canAsk || this.pages.wouldShowDialog(this.chatId, reply.id))) return {};
    return { doubt: { title: msg('webui_doubt_title'), text: msg('webui_doubt') } };
  }

  private async sourcesOf(tool: string) {
    const { client } = this;
    const sources: (string | undefined)[] = [];
    if (tool === noTool) {
      for (const id of await client.filtersAndPipes())
        sources.push(await client.source('functions', id));
      return sources;
    }
    for (const { id, specs } of await client.pythonTools()) {
      // Where two have the same name, the later gets its id in front.
      const method = specs.find(({ name }) => tool === name || tool === `${id}_${name}`);
      if (method) sources.push(methodOf(await client.source('tools', id), method.name));
    }
    return sources;
  }
}
