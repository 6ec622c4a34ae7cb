import { LoopDetector } from '@/lib/model/loops/detector';
import { msg } from '@/lib/model/message';
import { commandOf } from '@/lib/model/sanitize';
import { type Actor, idleActor, type Session } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type Conversation, type Event, pathOf } from './client';
import { ModelStream } from './model-stream';
import {
  earlyEndOf,
  finishedCalls,
  isMcp,
  isPrinting,
  openActions,
  runStart,
  toCalls,
} from './transcript';

/** A call's arguments are not streamed, and a model may take minutes to write a large file. */
const modelThresholds = { slowMs: 5 * minute, stuckMs: 15 * minute };

export interface Details {
  /** With calls side by side, a stop waits for them on the server's only event loop. */
  mayFreeze: boolean;
  hasMcpCall: boolean;
}

export const isActive = ({ execution_status: status }: Conversation) =>
  status === 'running' || status === 'waiting_for_confirmation';

/** What is known of one conversation, and its snapshot. */
export class Tracker {
  readonly stream: ModelStream;
  private readonly loops = new LoopDetector();
  private events: Event[] = [];
  private runId?: string;
  /** An event has come on the socket since the last reading. */
  private isOutdated = true;

  constructor(
    public info: Conversation,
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

  update(info: Conversation, events: Event[]) {
    const isSameTurn =
      isActive(this.info) && info.last_user_message_id === this.info.last_user_message_id;
    this.runId = runStart(events)?.id ?? (isSameTurn ? this.runId : undefined);
    [this.info, this.events, this.isOutdated] = [info, events, false];
    this.loops.setRun(this.runId);
    const start = events.findIndex(({ id }) => id === this.runId);
    this.loops.addCalls(finishedCalls(events.slice(start + 1)));
    if (this.isWithModel) this.stream.open();
    if (!isActive(info)) this.stream.close();
  }

  snapshot(): Session<Details> {
    const { id, title, agent } = this.info;
    const open = isActive(this.info) ? openActions(this.events) : [];
    const mayFreeze = open.length > 0 && (agent?.tool_concurrency_limit ?? 1) > 1;
    return {
      id,
      title: title || `Conversation ${id.slice(0, 5)}`,
      path: pathOf(id),
      actors: [isActive(this.info) ? this.runningActor(open) : this.idleActor()],
      details: { mayFreeze, hasMcpCall: open.some(isMcp) },
    };
  }

  private get replyId() {
    return this.events.findLast(({ tool_call_id }) => tool_call_id)?.id ?? this.runId ?? '';
  }

  private get updatedAt() {
    return this.http.localTime(this.info.updated_at);
  }

  private idleActor(): Actor {
    const end = earlyEndOf(this.info, this.events);
    const id = this.events.at(-1)?.id ?? '';
    return { ...idleActor(this.info.id), earlyEnd: end && { ...end, id, at: this.updatedAt } };
  }

  private runningActor(open: Event[]): Actor {
    const { info, events, stream, updatedAt } = this;
    // `updated_at` has a zone, and follows the newest event. A confirmed call begins with its run.
    const newest = Math.max(...events.map(({ timestamp }) => timestamp));
    const began = runStart(events)?.timestamp ?? 0;
    const calls = toCalls(open, (it) => updatedAt - (newest - Math.max(it.timestamp, began)));
    const actor: Actor = {
      id: info.id,
      phase: 'running',
      runId: this.runId,
      calls,
      progress: { at: open.some(isPrinting) ? Date.now() : updatedAt },
      loop: this.loops.loop(this.replyId, calls),
    };
    if (info.execution_status === 'waiting_for_confirmation') {
      const what = calls.map((call) => commandOf(call) ?? call.tool).join('; ');
      return { ...actor, question: { text: msg('openhands_confirm', what), askedAt: updatedAt } };
    }
    if (calls.some(({ tool }) => tool === 'task')) {
      const progress = { at: updatedAt, observedAt: updatedAt };
      return { ...actor, progress, notes: [msg('openhands_subagent_unseen')] };
    }
    if (calls.length > 0) return actor;
    const { wroteAt, liveSince } = stream;
    return {
      ...actor,
      thresholds: modelThresholds,
      progress: {
        at: Math.max(updatedAt, wroteAt, liveSince ?? 0),
        observedAt: liveSince === undefined ? 0 : undefined,
      },
      notes: this.http.isRelayed ? [msg('openhands_no_socket')] : undefined,
    };
  }
}
