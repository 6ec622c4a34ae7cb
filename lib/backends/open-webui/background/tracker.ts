import { LoopDetector } from '@/lib/model/loops/detector';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import { type Actor, type Call, idleActor, idleSession, type Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type Chat, type Client, type Message, pathOf, type Row } from './client';
import { Dialogs } from './dialogs';
import type { Memory } from './memory';
import type { Pages } from './pages';
import type { Prompts } from './prompts';
import {
  earlyEndOf,
  finishedCalls,
  inputOf,
  lastText,
  markOf,
  openCalls,
  questionOf,
} from './reply';

/** A reply is stored a moment before its task is listed. */
const startingMs = 10 * second;

const isUnfinished = ({ role, done }: Message) => role === 'assistant' && done === false;

export interface TrackerDeps {
  client: Client;
  http: HttpClient;
  memory: Memory;
  pages: Pages;
  prompts: Prompts;
}

interface Reading {
  title?: string;
  current?: Message;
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
  private readonly loops = new LoopDetector();
  private readonly dialogs: Dialogs;

  constructor(
    private readonly id: string,
    private readonly deps: TrackerDeps,
  ) {
    this.dialogs = new Dialogs(id, deps.client, deps.pages);
  }

  async poll(row: Row | undefined) {
    const reading = (await this.unchangedReading(row)) ?? (await this.readChat(row?.active));
    this.updatedAt = row?.updated_at;
    const [reply] = reading.running;
    if (reply && !questionOf(reply)) await this.dialogs.readCode(reply);
    return this.sessionOf(reading);
  }

  async read() {
    return this.sessionOf(await this.readChat());
  }

  /** A chat is large, so one at rest is read again only when there is a sign of a change. */
  private async unchangedReading(row: Row | undefined) {
    const { last } = this;
    if (!last || last.running.length > 0 || (last.current && isUnfinished(last.current))) return;
    if (row?.active || row?.updated_at !== this.updatedAt) return;
    return row || (await this.deps.client.taskIds(this.id)).length === 0 ? last : undefined;
  }

  private async readChat(isListedActive = false): Promise<Reading> {
    const { client, memory } = this.deps;
    let chat = await client.chat(this.id);
    let found = chat && (await this.findRunning(chat, isListedActive));
    if (chat?.current && !found?.running.length && isUnfinished(chat.current)) {
      // It may have ended between the two reads.
      chat = await client.chat(this.id);
      found = chat && (await this.findRunning(chat, false));
    }
    memory.forgetStops(chat?.messages.filter(({ done }) => done).map(({ id }) => id) ?? []);
    this.last = { title: chat?.title, current: chat?.current, running: [], ...found };
    return this.last;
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
    const [reply] = reading.running;
    const actor = reply ? this.runningActor(reply, reading) : this.restingActor(reading.current);
    const title = reading.title || this.id;
    return { ...idleSession(this.id, pathOf(this.id)), title, actors: [actor] };
  }

  /** A batch runs in turn, and its results come together, so it is one call of any of its tools. */
  private callsOf(reply: Message, isUnlisted = false): Call[] {
    // The running reply is dropped with its task.
    if (isUnlisted && this.call) return [this.call];
    const batch = openCalls(reply);
    const id = batch.map(({ call_id }) => call_id).join();
    const tools = [...new Set(batch.map(({ name }) => name ?? ''))];
    this.call = batch[0] && {
      id,
      tool: tools.join(' / '),
      tools: batch.length > 1 ? tools : undefined,
      args: batch.map((call) => describeArgs(inputOf(call))).join('\n'),
      // Calls carry no time.
      startedAt: this.call?.id === id ? this.call.startedAt : Date.now(),
      isOutputUnseen: !reply.statusHistory?.length,
      // A tool has a way to report progress, and no time limit, so the usual threshold holds.
      thresholds: { stuckMs: 0 },
    };
    return this.call ? [this.call] : [];
  }

  private runningActor(reply: Message, { running, isUnlisted }: Reading): Actor {
    const calls = this.callsOf(reply, isUnlisted);
    const { turnId, text } = lastText(reply);
    this.loops.setRun(reply.id);
    this.loops.addCalls(finishedCalls(reply));
    this.loops.addTextTail(turnId, text);
    const question = questionOf(reply);
    // A stop closes any dialog.
    const isClear = question || this.deps.memory.wasStopped(reply.id);
    return {
      id: this.id,
      phase: 'running',
      runId: reply.id,
      calls,
      ...(isClear ? { question } : this.dialogs.judge(reply)),
      progress: { mark: markOf(reply) },
      loop: this.loops.loop(turnId, calls),
      stopWarning: this.stopWarning(running),
      notes: calls[0]?.tools && [msg('webui_batch')],
    };
  }

  private stopWarning(running: Message[]): Actor['stopWarning'] {
    const queue = this.deps.pages.hasQueueFor(this.id);
    if (running.length === 1) return queue ? { text: msg('webui_sends_queue') } : undefined;
    return {
      text: msg(queue ? 'webui_ends_all_queue' : 'webui_ends_all', running.length),
      isLoss: true,
    };
  }

  private restingActor(reply: Message | undefined): Actor {
    if (reply?.role !== 'assistant') return idleActor(this.id);
    const { http, prompts } = this.deps;
    const cannotContinue = prompts.obstacle(this.id, reply.id);
    if (isUnfinished(reply)) {
      const repair = { action: 'repair', label: msg('action_repair') } as const;
      return {
        ...idleActor(this.id, 'interrupted'),
        calls: this.callsOf(reply),
        earlyEnd: { kind: 'restart', id: reply.id },
        offers: [{ ...repair, warning: msg('webui_orphan') }],
        // No socket outlives a restart, though its page may not have noticed yet.
        cannotContinue: cannotContinue ?? msg('webui_no_continue_socket'),
      };
    }
    const end = reply.done ? earlyEndOf(reply) : undefined;
    const earlyEnd = end && { ...end, at: end.at && http.localTime(end.at) };
    return { ...idleActor(this.id), earlyEnd, cannotContinue };
  }
}
