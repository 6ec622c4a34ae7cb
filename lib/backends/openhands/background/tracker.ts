import { LoopDetector } from '@/lib/model/loops/detector';
import { msg } from '@/lib/model/message';
import { commandOf } from '@/lib/model/sanitize';
import { type Actor, idleActor, type Session } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type Client, type Conversation, type Event, isRunStart, pathOf } from './client';
import { ModelStream } from './model-stream';
import {
  earlyEndOf,
  finishedCalls,
  hasUnansweredPrompt,
  isMcp,
  isSubagent,
  lastRun,
  openActions,
  toCalls,
  wasApproved,
} from './transcript';

/** A call's arguments are not streamed, and a model may take minutes to write a large file. */
const modelThresholds = { slowMs: 5 * minute, stuckMs: 15 * minute };

export interface Details {
  /** With calls side by side, a stop waits for them on the server's only event loop. */
  mayFreeze: boolean;
  hasMcpCall: boolean;
  hasUnansweredPrompt: boolean;
}

export const isActive = ({ execution_status: status }: Conversation) =>
  status === 'running' || status === 'waiting_for_confirmation';

/** What is known of one conversation, and its snapshot. */
export class Tracker {
  readonly stream: ModelStream;
  private readonly loops = new LoopDetector();
  private events: Event[] = [];
  /** Of the last run, even once it is over. Its id is the run's. */
  private runStart?: Event;
  /** An event has come on the socket since the last reading. */
  private isOutdated = true;

  constructor(
    public info: Conversation,
    private readonly client: Client,
    private readonly http: HttpClient,
    onNews: (kind: 'change' | 'output') => void,
  ) {
    this.stream = new ModelStream(http, info.id, {
      onText: (text) => {
        this.loops.addText(this.replyId, text);
        onNews('output');
      },
      onEvent: () => {
        this.isOutdated = true;
        onNews('change');
      },
    });
  }

  get isWithModel() {
    return this.info.execution_status === 'running' && openActions(this.events).length === 0;
  }

  needsEvents({ updated_at, execution_status }: Conversation) {
    const { info } = this;
    return (
      this.isOutdated ||
      updated_at !== info.updated_at ||
      execution_status !== info.execution_status
    );
  }

  async readEvents(info: Conversation) {
    const events = await this.client.tail(info.id);
    const followsOn = this.events.some(({ id }) => id === events[0]?.id);
    this.runStart =
      events.findLast(isRunStart) ??
      (followsOn ? this.runStart : await this.client.runStartBefore(info.id, events));
    const isApproved = info.execution_status === 'waiting_for_confirmation' && wasApproved(events);
    this.info = isApproved ? { ...info, execution_status: 'running' } : info;
    [this.events, this.isOutdated] = [events, false];
    this.loops.setRun(this.runStart?.id);
    this.loops.addCalls(finishedCalls(lastRun(events)));
    if (this.isWithModel) this.stream.open();
    if (!isActive(info)) this.stream.close();
  }

  snapshot(): Session<Details> {
    const { id, title, agent } = this.info;
    const open = isActive(this.info) ? openActions(this.events) : [];
    const actor = isActive(this.info) ? this.runningActor(open) : this.idleActor();
    return {
      id,
      title: title || `Conversation ${id.slice(0, 5)}`,
      path: pathOf(id),
      actors: [{ ...actor, runId: this.runStart?.id }],
      details: {
        mayFreeze: open.length > 0 && (agent?.tool_concurrency_limit ?? 1) > 1,
        hasMcpCall: open.some(isMcp),
        hasUnansweredPrompt: hasUnansweredPrompt(this.events),
      },
    };
  }

  private get replyId() {
    return this.events.findLast(({ tool_call_id }) => tool_call_id)?.id ?? this.runStart?.id ?? '';
  }

  private get updatedAt() {
    return this.http.localTime(this.info.updated_at);
  }

  /** An approval and a Resume leave `updated_at` as it was. */
  private get movedAt() {
    return Math.max(this.updatedAt, this.timeOf(this.runStart));
  }

  /** Events have no zone. `updated_at` has one, and follows the newest that is no state update. */
  private timeOf(event: Event | undefined) {
    const newest = this.events.findLast(({ key }) => key === undefined);
    return event && newest ? this.updatedAt + event.timestamp - newest.timestamp : 0;
  }

  private idleActor(): Actor {
    const end = earlyEndOf(this.info, this.events);
    const id = this.events.at(-1)?.id ?? '';
    return { ...idleActor(this.info.id), earlyEnd: end && { ...end, id, at: this.updatedAt } };
  }

  private runningActor(open: Event[]): Actor {
    const { info, events, updatedAt } = this;
    // An approved call begins with its run.
    const calls = toCalls(open, (it) => Math.max(this.timeOf(it), this.timeOf(this.runStart)));
    const actor: Actor = {
      id: info.id,
      phase: 'running',
      calls,
      progress: { at: this.movedAt },
      loop: this.loops.loop(this.replyId, calls),
      stopWarning: hasUnansweredPrompt(events)
        ? { text: msg('openhands_prompt_waits') }
        : undefined,
    };
    if (info.execution_status === 'waiting_for_confirmation') {
      const what = calls.map((call) => commandOf(call) ?? call.tool).join('; ');
      return { ...actor, question: { text: msg('openhands_confirm', what), askedAt: updatedAt } };
    }
    if (calls.length === 0) return { ...actor, ...this.modelFacts() };
    return calls.some(isSubagent) ? { ...actor, notes: [msg('openhands_subagent_unseen')] } : actor;
  }

  private modelFacts(): Partial<Actor> {
    const { wroteAt, liveSince } = this.stream;
    const at = Math.max(this.movedAt, wroteAt);
    // An ACP agent counts as not streaming, too: its text shows, but its thinking doesn't.
    if (this.http.isRelayed || !this.info.agent?.llm?.stream) {
      return {
        progress: { at },
        isOutputUnseen: true,
        thresholds: { slowMs: modelThresholds.slowMs },
      };
    }
    const progress =
      liveSince === undefined ? { at, observedAt: 0 } : { at: Math.max(at, liveSince) };
    return { progress, thresholds: modelThresholds };
  }
}
