import { msg } from '@/lib/model/message';
import { refusalOf } from '@/lib/model/refusal';
import { commandOf } from '@/lib/model/sanitize';
import {
  type Actor,
  type Call,
  type EarlyEnd,
  idleActor,
  type Session,
} from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { Totals } from '@/lib/model/totals';
import { TurnReader } from '@/lib/model/turns/reader';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type Client, type Conversation, type Event, pathOf } from './client';
import { ModelStream } from './model-stream';
import { isStatus, type Reading, readEnd } from './runs';
import { isAnswer, isMcp, isPrompt, isSubagent, toTurns } from './turns';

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

/** A run's start, or an approval. */
const setsRunning = (event: Event) => isStatus(event) && event.value === 'running';

/** The conversation says that it waits for confirmation until the approved call has ended. */
function wasApproved(events: Event[]) {
  const [asked, last] = events.filter((it) => isStatus(it) || it.kind === 'ActionEvent').slice(-2);
  return asked?.value === 'waiting_for_confirmation' && last?.value === 'running';
}

/** A prompt that came during the run, and that no step has followed. A stop's own result is an error. */
const hasUnansweredPrompt = (events: Event[]) =>
  events.findLastIndex(isPrompt) >
  events.findLastIndex((it) => setsRunning(it) || isAnswer(it) || it.kind === 'ObservationEvent');

function appsVerdict(status: string, events: Event[]): Omit<EarlyEnd, 'id'> | undefined {
  if (status !== 'error') return status === 'stuck' ? { kind: 'looped' } : undefined;
  const last = events.findLast((it) => setsRunning(it) || it.kind === 'ConversationErrorEvent');
  // Recovery from a crash sets the status and records no error.
  if (!last || setsRunning(last)) return { kind: 'restart' };
  const { classification: { kind = 'unknown', retryable } = {}, detail: message = '' } = last;
  const code = { rate_limit: 429, auth: 401 }[kind];
  const isRetryable = kind === 'unknown' ? undefined : retryable;
  return { kind: 'refused', message, refusal: refusalOf({ message, status: code, isRetryable }) };
}

/** What is known of one conversation, and its snapshot. */
export class Tracker {
  readonly stream: ModelStream;
  private readonly reader = new TurnReader();
  private last: Reading = { events: [] };
  /** An event has come on the socket since the last reading. */
  isOutdated = true;

  constructor(
    public info: Conversation,
    private readonly client: Client,
    private readonly http: HttpClient,
    onNews: (kind: 'change' | 'output') => void,
  ) {
    this.stream = new ModelStream(http, info.id, (text) => {
      // The reader begins a new text with each turn.
      if (text !== undefined) this.reader.addText('stream', text);
      else this.isOutdated = true;
      onNews(text === undefined ? 'change' : 'output');
    });
  }

  get isWithModel() {
    return this.info.execution_status === 'running' && this.reader.openCalls.length === 0;
  }

  /** Reads the events only if they may have changed, or if `info` has just been asked for by id. */
  async read(info: Conversation, isFresh: boolean) {
    const { updated_at, execution_status: status, stats } = info;
    const hasChanged =
      this.isOutdated ||
      updated_at !== this.info.updated_at ||
      status !== this.info.execution_status;
    // A socket may be opened only on fresh events, and an approval shows in the events alone.
    const needsSocket = this.isWithModel && this.stream.liveSince === undefined;
    const isAsking = status === 'waiting_for_confirmation';
    this.info = { ...this.info, stats };
    if (!isFresh && !hasChanged && !needsSocket && !isAsking) return;

    const { events, run } = await readEnd(this.client, info, this.last);
    this.info = isAsking && wasApproved(events) ? { ...info, execution_status: 'running' } : info;
    [this.last, this.isOutdated] = [{ events, run }, false];
    const prompt = run && { kind: 'prompt' as const, id: run.start.id, at: this.timeOf(run.start) };
    this.reader.read(toTurns(events, this.timeOf), prompt);
    if (this.isWithModel) this.stream.open();
    if (!isActive(info)) this.stream.close();
  }

  snapshot(): Session<Details> {
    const { id, title, agent } = this.info;
    const { events, run } = this.last;
    const actor = isActive(this.info) ? this.runningActor() : this.idleActor();
    const { calls } = actor;
    return {
      id,
      project: this.info.workspace?.working_dir,
      title: title || `Conversation ${id.slice(0, 5)}`,
      path: pathOf(id),
      actors: [{ ...actor, runId: run?.start.id, totals: this.totalsOf(actor) }],
      details: {
        mayFreeze: calls.length > 0 && (agent?.tool_concurrency_limit ?? 1) > 1,
        hasMcpCall: events.some((it) => isMcp(it) && calls.some((call) => call.id === it.id)),
        hasUnansweredPrompt: hasUnansweredPrompt(events),
      },
    };
  }

  private get updatedAt() {
    return this.http.localTime(this.info.updated_at);
  }

  /** Events have no zone. `updated_at` has one, and follows the newest that is no state update. */
  private readonly timeOf = (event: Event | undefined) => {
    const newest = this.last.events.findLast(({ key }) => key === undefined);
    return event && newest ? this.updatedAt + event.timestamp - newest.timestamp : 0;
  };

  /** A subagent's steps are never seen, and its usage only once it has ended. */
  private totalsOf({ totals }: Actor): Totals {
    const { tokens, cost } = this.info.stats ?? {};
    const before = this.last.run?.usedBefore;
    return {
      subagents: 0,
      ...totals,
      tokens: tokens && tokens - (before?.tokens ?? 0),
      cost: cost && cost - (before?.cost ?? 0),
      isPartial: totals?.isPartial || before?.isPartial || !!totals?.subagents,
      isOfSession: !before,
    };
  }

  private idleActor(): Actor {
    const { id, execution_status: status } = this.info;
    const { events } = this.last;
    const facts = this.reader.atRest();
    const end = status === 'finished' ? facts.earlyEnd : appsVerdict(status, events);
    const earlyEnd = end && { ...end, id: events.at(-1)?.id ?? '', at: this.updatedAt };
    return { ...idleActor(id), ...facts, earlyEnd, wasStopped: status === 'paused' };
  }

  private runningActor(): Actor {
    const { info, updatedAt } = this;
    const { events } = this.last;
    // An approval and a Resume leave `updated_at` as it was.
    const resumedAt = this.timeOf(events.findLast(setsRunning));
    const at = Math.max(updatedAt, resumedAt);
    const calls = asBatch(this.reader.openCalls, resumedAt);
    const actor: Actor = {
      id: info.id,
      phase: 'running',
      ...this.reader.running(calls),
      progress: { at },
      stopWarning: hasUnansweredPrompt(events)
        ? { text: msg('openhands_prompt_waits') }
        : undefined,
    };
    if (info.execution_status === 'waiting_for_confirmation') {
      const what = calls.map((call) => commandOf(call) ?? call.tool).join('; ');
      return { ...actor, question: { text: msg('openhands_confirm', what), askedAt: updatedAt } };
    }
    if (calls.length === 0) return { ...actor, ...this.modelFacts(at) };
    return calls.some(isSubagent) ? { ...actor, notes: [msg('openhands_subagent_unseen')] } : actor;
  }

  private modelFacts(movedAt: number): Partial<Actor> {
    const { wroteAt, liveSince } = this.stream;
    const at = Math.max(movedAt, wroteAt);
    // An ACP agent counts as not streaming, too: its text shows, but its thinking doesn't.
    if (this.http.isRelayed || !this.info.agent?.llm?.stream) {
      const thresholds = { slowMs: modelThresholds.slowMs };
      return { progress: { at }, isOutputUnseen: true, thresholds };
    }
    const progress =
      liveSince === undefined ? { at, observedAt: 0 } : { at: Math.max(at, liveSince) };
    return { progress, thresholds: modelThresholds };
  }
}

/** A batch runs in turn and ends as one, so each call has the limit of them all, or none. */
function asBatch(calls: Call[], approvedAt: number) {
  const limits = calls.map(({ timeoutMs = 0 }) => timeoutMs);
  const timeoutMs = limits.includes(0) ? undefined : limits.reduce((sum, ms) => sum + ms, 0);
  return calls.map((it) => ({ ...it, timeoutMs, startedAt: Math.max(it.startedAt, approvedAt) }));
}
