import { optional } from '@/lib/backends/kit/polling';
import { digest } from '@/lib/model/digest';
import { msg } from '@/lib/model/message';
import {
  type Actor,
  type Call,
  idleActor,
  missingSession,
  type Session,
} from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { TurnReader } from '@/lib/model/turns/reader';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type Chat, type Client, type Message, pathOf, type Row } from './client';
import { Dialogs, questionOf } from './dialogs';
import type { Memory } from './memory';
import type { Pages } from './pages';
import type { Prompts } from './prompts';
import { toTurns } from './turns';

/** A reply is stored a moment before its task is listed. */
const startingMs = 10 * second;
/** Enough to show that one run after another brings nothing. */
const earlierRunsRead = 4;

const isUnfinished = (message?: Message) => message?.role === 'assistant' && message.done === false;

export interface TrackerDeps {
  client: Client;
  http: HttpClient;
  memory: Memory;
  pages: Pages;
  prompts: Prompts;
}

interface Reading {
  isMissing: boolean;
  title?: string;
  current?: Message;
  /** Several models have replied to its prompt, and their run went by the id of any. */
  hasRivals?: boolean;
  /** One for each model. */
  running: Message[];
  /** With Redis a stop unlists its task, whether or not that ends. Only the reply shows its end. */
  isUnlisted?: boolean;
}

/** Reads one chat, and keeps what one reading can't tell. */
export class Tracker {
  last?: Reading;
  private updatedAt?: number;
  private call?: Call;
  private reader = new TurnReader();
  private readReplyId?: string;
  private readonly dialogs: Dialogs;

  constructor(
    private readonly id: string,
    private readonly deps: TrackerDeps,
  ) {
    this.dialogs = new Dialogs(id, deps.http, deps.pages);
  }

  async poll(row: Row | undefined) {
    const reading = (await this.unchangedReading(row)) ?? (await this.readChat(row?.active));
    // It counts whole seconds, so a second change within one leaves it as it is.
    const mayChangeUnseen =
      row && Date.now() - this.deps.http.localTime(row.updated_at) < 2 * second;
    this.updatedAt = mayChangeUnseen ? Number.NaN : row?.updated_at;
    const [reply] = reading.running;
    if (reply) await this.dialogs.readCode(reply).catch(optional('tool source'));
    return this.sessionOf(reading);
  }

  async read() {
    return this.sessionOf(await this.readChat());
  }

  /** A chat is large, so one at rest is read again only when there is a sign of a change. */
  private async unchangedReading(row: Row | undefined) {
    const { last } = this;
    if (!last || last.running.length > 0 || isUnfinished(last.current)) return;
    if (row?.active || row?.updated_at !== this.updatedAt) return;
    return row || (await this.deps.client.taskIds(this.id)).length === 0 ? last : undefined;
  }

  private async readChat(isListedActive = false): Promise<Reading> {
    const { client, memory } = this.deps;
    let chat = await client.chat(this.id);
    let found = chat && (await this.findRunning(chat, isListedActive));
    if (!found?.running.length && isUnfinished(chat?.current)) {
      // It may have ended between the two reads.
      chat = await client.chat(this.id);
      found = chat && (await this.findRunning(chat, false));
    }
    const { title, current, messages = [] } = chat ?? {};
    memory.forgetStops(messages.filter(({ done }) => done).map(({ id }) => id));
    const isRival = (it: Message) =>
      it.parentId === current?.parentId && it.model !== current?.model;
    const hasRivals = messages.some(isRival);
    this.last = { isMissing: !chat, title, current, hasRivals, running: [], ...found };
    const [reply = current] = this.last.running;
    // An unlisted reply has lost its output, so what was read before stands.
    if (reply?.role === 'assistant' && !this.last.isUnlisted) this.readTurns(reply, messages);
    return this.last;
  }

  /** With the runs before it that are new. After a change of branch, it begins afresh. */
  private readTurns(reply: Message, messages: Message[], earlierRuns = earlierRunsRead) {
    const { id, parentId, timestamp } = reply;
    const prompt = messages.find((it) => it.id === parentId);
    const before = earlierRuns > 0 && messages.find((it) => it.id === prompt?.parentId);
    if (id !== this.readReplyId && before) this.readTurns(before, messages, earlierRuns - 1);
    else if (id !== this.readReplyId) this.reader = new TurnReader();
    this.readReplyId = id;
    const at = timestamp && this.deps.http.localTime(timestamp);
    const by = this.deps.memory.requestOf(id) && 'person';
    this.reader.read([{ kind: 'prompt', id, at, by, text: prompt?.content }, ...toTurns(reply)]);
  }

  /** Of the newest prompt's replies: an older task that won't end is no longer the chat's run. */
  private async findRunning({ messages, current }: Chat, isListedActive: boolean) {
    const { client, http, memory } = this.deps;
    const [newest] = messages
      .filter(({ role }) => role === 'assistant')
      .reverse()
      .sort((a, b) => (b.timestamp ?? 0) - (a.timestamp ?? 0));
    const unfinished = messages.filter(
      (it) => isUnfinished(it) && it.parentId === newest?.parentId,
    );
    if (unfinished.length <= Number(isListedActive)) return { running: unfinished };
    if (current && isUnfinished(current) && questionOf(current)) return { running: [current] };

    const taskIds = await client.taskIds(this.id);
    const listed = unfinished.filter(({ meta }) =>
      meta ? taskIds.includes(meta.task_id) : taskIds.length > 0,
    );
    if (listed.length > 0) return { running: listed };
    const stopped = unfinished.filter(({ id }) => memory.wasStopped(id));
    if (stopped.length > 0) return { running: stopped, isUnlisted: true };
    const ageOf = ({ timestamp = 0 }: Message) => Date.now() - http.localTime(timestamp);
    return { running: unfinished.filter((reply) => ageOf(reply) < startingMs) };
  }

  private sessionOf(reading: Reading): Session {
    if (reading.isMissing) return missingSession(this.id, pathOf(this.id));
    const [reply] = reading.running;
    const actor = reply ? this.runningActor(reply, reading) : this.restingActor(reading);
    // A subagent has a chat of its own, which is not read.
    const isPartial = actor.totals?.isPartial || !!actor.totals?.subagents;
    actor.totals &&= { subagents: 0, ...actor.totals, isPartial };
    return { id: this.id, title: reading.title || this.id, path: pathOf(this.id), actors: [actor] };
  }

  /** A batch runs in turn, and its results come together, so it is one call of any of its tools. */
  private callsOf({ statusHistory }: Message): Call[] {
    const batch = this.reader.openCalls;
    const id = batch.map((call) => call.id).join();
    const tools = [...new Set(batch.map(({ tool }) => tool))];
    this.call = batch[0] && {
      id,
      tool: tools.join(' / '),
      tools: batch.length > 1 ? tools : undefined,
      args: batch.map(({ args }) => args).join('\n'),
      // Calls carry no time.
      startedAt: this.call?.id === id ? this.call.startedAt : Date.now(),
      isOutputUnseen: !statusHistory?.length,
      // A tool has a way to report progress, and no time limit, so the usual threshold holds.
      thresholds: { stuckMs: 0 },
    };
    return this.call ? [this.call] : [];
  }

  private runningActor(reply: Message, { running }: Reading): Actor {
    const { id, output, content, statusHistory } = reply;
    const [calls, question] = [this.callsOf(reply), questionOf(reply, this.id)];
    // A stop closes any dialog.
    const isClear = question || this.deps.memory.wasStopped(id);
    return {
      id: this.id,
      phase: 'running',
      runId: id,
      ...this.reader.running(),
      ...(isClear ? { question } : this.dialogs.judge(reply)),
      calls,
      progress: { mark: digest(JSON.stringify([output, content, statusHistory])) },
      stopWarning: this.stopWarning(running),
      notes: calls[0]?.tools && [msg('webui_batch')],
    };
  }

  private stopWarning({ length }: Message[]): Actor['stopWarning'] {
    const queue = this.deps.pages.hasQueueFor(this.id);
    if (length === 1) return queue ? { text: msg('webui_sends_queue') } : undefined;
    return { text: msg(queue ? 'webui_ends_all_queue' : 'webui_ends_all', length), isLoss: true };
  }

  private restingActor({ current: reply, hasRivals }: Reading): Actor {
    if (reply?.role !== 'assistant') return idleActor(this.id);
    const { id, done, usage } = reply;
    const { earlyEnd, ...facts } = this.reader.atRest();
    const cannotContinue = this.deps.prompts.obstacle(this.id, id);
    const runId = hasRivals ? undefined : id;
    const actor = { ...idleActor(this.id), ...facts, runId, cannotContinue };
    if (done && earlyEnd) {
      // A stop between two steps looks like an empty answer, but has no count of tokens.
      const isUnknown = earlyEnd.kind === 'empty' && !usage;
      const end = isUnknown
        ? { kind: 'unknown' as const }
        : { ...earlyEnd, at: facts.totals.startedAt };
      return { ...actor, earlyEnd: { ...end, id } };
    }
    if (!isUnfinished(reply)) return actor;
    return {
      ...actor,
      phase: 'interrupted',
      calls: this.callsOf(reply),
      earlyEnd: { kind: 'restart', id },
      offers: [{ action: 'repair', label: msg('action_repair'), warning: msg('webui_orphan') }],
      // No socket outlives a restart, though its page may not have noticed yet.
      cannotContinue: cannotContinue ?? msg('webui_no_continue_socket'),
    };
  }
}
