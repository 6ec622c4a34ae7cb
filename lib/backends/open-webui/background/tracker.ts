import { LoopDetector } from '@/lib/model/loops/detector';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import { type Actor, type Call, idleActor, idleSession, type Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type Chat, type Client, type Message, pathOf, type Row } from './client';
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

/** Reads one chat, and keeps what one reading can't tell. */
export class Tracker {
  last?: Session;
  /** With Redis a task is unlisted by its stop, whether or not it ends. */
  stoppedRunId?: string;
  private updatedAt?: number;
  private readonly loops = new LoopDetector();
  /** Calls carry no time. */
  private firstSeen = new Map<string, number>();

  constructor(
    private readonly id: string,
    private readonly client: Client,
    private readonly http: HttpClient,
  ) {}

  /** A chat is large, so one at rest is read again only when the list shows a change. */
  async poll(row: Row | undefined) {
    const isAtRest = this.last?.actors[0].phase === 'idle' && !row?.active;
    if (this.last && isAtRest && row?.updated_at === this.updatedAt) return this.last;
    const session = await this.read(row?.active);
    this.updatedAt = row?.updated_at;
    return session;
  }

  async read(isListedActive = false): Promise<Session> {
    const { id, client } = this;
    let chat = await client.chat(id);
    let running = chat && (await this.findRunning(chat, isListedActive));
    if (chat?.current && !running && isUnfinished(chat.current)) {
      // It may have ended between the two reads.
      chat = await client.chat(id);
      running = chat && (await this.findRunning(chat, false));
    }
    const actor = running ? this.runningActor(running) : this.restingActor(chat?.current);
    this.last = { ...idleSession(id, pathOf(id)), title: chat?.title || id, actors: [actor] };
    return this.last;
  }

  /** Of the newest prompt's replies: an older task that won't end is no longer the chat's run. */
  private async findRunning({ messages, current }: Chat, isListedActive: boolean) {
    const [newest] = messages
      .filter(({ role }) => role === 'assistant')
      .reverse()
      .sort((a, b) => (b.timestamp ?? 0) - (a.timestamp ?? 0));
    const unfinished = messages.filter(
      (it) => isUnfinished(it) && it.parentId === newest?.parentId,
    );
    if (unfinished.length <= Number(isListedActive)) return unfinished[0];
    if (current && isUnfinished(current)) {
      const ageMs = Date.now() - this.http.localTime(current.timestamp ?? 0);
      if (questionOf(current) || ageMs < startingMs) return current;
    }
    const taskIds = await this.client.taskIds(this.id);
    return unfinished.find(({ id, meta }) => {
      const hasTask = meta ? taskIds.includes(meta.task_id) : taskIds.length > 0;
      return hasTask || id === this.stoppedRunId;
    });
  }

  private callsOf(reply: Message): Call[] {
    const calls = openCalls(reply).map((call) => {
      const { call_id: id = '', name: tool = '' } = call;
      const startedAt = this.firstSeen.get(id) ?? Date.now();
      return { id, tool, args: describeArgs(inputOf(call)), startedAt };
    });
    this.firstSeen = new Map(calls.map(({ id, startedAt }) => [id, startedAt]));
    return calls;
  }

  private runningActor(reply: Message): Actor {
    const calls = this.callsOf(reply);
    const { turnId, text } = lastText(reply);
    this.loops.setRun(reply.id);
    this.loops.addCalls(finishedCalls(reply));
    this.loops.addTextTail(turnId, text);
    const question = questionOf(reply);
    const mayHideDialog = calls.length > 0 && !question && reply.id !== this.stoppedRunId;
    return {
      id: this.id,
      phase: 'running',
      runId: reply.id,
      calls,
      question,
      progress: { mark: markOf(reply) },
      loop: this.loops.loop(turnId, calls),
      notes: mayHideDialog ? [msg('webui_hidden_dialog')] : undefined,
    };
  }

  private restingActor(reply: Message | undefined): Actor {
    if (reply && isUnfinished(reply)) {
      const repair = { action: 'repair', label: msg('action_repair') } as const;
      return {
        ...idleActor(this.id, 'interrupted'),
        calls: this.callsOf(reply),
        earlyEnd: { kind: 'restart', id: reply.id },
        offers: [{ ...repair, warning: msg('webui_orphan') }],
      };
    }
    const end = reply?.role === 'assistant' && reply.done ? earlyEndOf(reply) : undefined;
    const earlyEnd = end && { ...end, at: end.at && this.http.localTime(end.at) };
    return { ...idleActor(this.id), earlyEnd };
  }
}
