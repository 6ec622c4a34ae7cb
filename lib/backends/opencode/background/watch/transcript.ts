import { tailLength } from '@/lib/backends/kit/opencode/schema';
import { RunTotals } from '@/lib/backends/kit/run-totals';
import type { LocalTime } from '@/lib/backends/kit/times';
import { TurnReader } from '@/lib/model/turns/reader';
import type { Turn } from '@/lib/model/turns/turn';
import type { Message, Part } from '../schema';
import { joinsRun, type RunIds } from './run-ids';
import { childIdOf, promptOf, replyOf, toolParts } from './turns';

function upsert<Item>(items: Item[], item: Item, isSame: (other: Item) => boolean) {
  const at = items.findIndex(isSame);
  return at < 0 ? [...items, item] : items.with(at, item);
}

/** A session's last messages, and what the reader has made of all that it has seen. */
export class Transcript {
  messages: Message[] = [];
  readonly reader = new TurnReader();
  /** These two are the newest run's, as of the last `read`. */
  runId?: string;
  totals = new RunTotals(this.reader);

  constructor(
    private readonly runIds: RunIds,
    private readonly local: LocalTime,
  ) {}

  get lastReply() {
    return this.messages.findLast(({ info }) => info.role === 'assistant');
  }

  /** Prompts that the assistant has not begun to answer. */
  get unanswered() {
    const answeredAt = this.messages.findIndex(
      ({ info }) => info.id === this.lastReply?.info.parentID,
    );
    return this.messages.slice(answeredAt + 1).filter(({ info }) => info.role === 'user');
  }

  /** The newest prompt, if it was sent after the last reply had ended, and so was never queued. */
  get laterPrompt() {
    const prompt = this.unanswered.at(-1)?.info;
    const endedAt = this.lastReply?.info.time.completed ?? Number.POSITIVE_INFINITY;
    return prompt && prompt.time.created > endedAt ? prompt : undefined;
  }

  get hasQueuedPrompt() {
    // OpenCode's own prompts are answered at once.
    const isUsers = (part: Part) => 'text' in part && !part.auto && !part.synthetic;
    return this.unanswered.some(({ info, parts }) => info.id !== this.runId && parts.some(isUsers));
  }

  putMessage(info: Message['info']) {
    const isSame = (message: Message) => message.info.id === info.id;
    const message = { info, parts: this.messages.find(isSame)?.parts ?? [] };
    // An old prompt is updated too, whenever its summary is.
    this.messages = upsert(this.messages, message, isSame)
      .sort((a, b) => a.info.time.created - b.info.time.created)
      .slice(-tailLength);
  }

  putPart(part: Part) {
    const message = this.messages.find(({ info }) => info.id === part.messageID);
    if (message) message.parts = upsert(message.parts, part, ({ id }) => id === part.id);
  }

  /** Gives the reader what is new. `takesPrompt` says that the newest prompt no longer waits. */
  read(takesPrompt: boolean) {
    const { messages, runIds, local } = this;
    const turns: Turn[] = [];
    let before: Message['info'] | undefined;
    let runId = this.runId;
    const takePrompt = (id: string) => {
      const prompt = messages.find(({ info }) => info.id === id);
      const joins = prompt !== undefined && joinsRun(prompt, before);
      if (joins && runId) runIds.join(id, runId);
      runId = runIds.of(id);
      if (prompt) turns.push(promptOf(prompt, joins || runId !== id, local));
    };

    const replies = messages.filter(({ info }) => info.role === 'assistant');
    for (const reply of replies) {
      const { parentID } = reply.info;
      if (parentID && parentID !== before?.parentID) takePrompt(parentID);
      turns.push(replyOf(reply, local));
      before = reply.info;
    }
    // Its parts, which come after it, tell a compaction from a new run.
    const waiting = this.unanswered.findLast(({ parts }) => parts.length > 0)?.info.id;
    if (waiting && (takesPrompt || waiting === this.runId)) takePrompt(waiting);

    if (runId !== this.runId) this.totals = new RunTotals(this.reader);
    this.runId = runId;
    this.reader.read(turns, runId === undefined ? undefined : { kind: 'prompt', id: runId });
    const own = replies.filter(({ info }) => runIds.of(info.parentID ?? '') === runId);
    for (const part of own.flatMap(toolParts)) this.totals.addSubagent(childIdOf(part));
  }
}
