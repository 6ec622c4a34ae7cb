import { isOpen, type Journal, type Receipt } from '@/lib/model/action';
import { advance, type BlindSpan, type Clock, type Decisions, isSameRun } from '@/lib/model/clock';
import type { Failure } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { findActor, type Session } from '@/lib/model/snapshot';
import { isAlarm, type State } from '@/lib/model/states';
import { hour, minute, second } from '@/lib/model/time';
import type {
  ActorView,
  Hold,
  Restart,
  RunEnd,
  SessionView,
  TimelineEntry,
} from '@/lib/model/views';
import { worstActor } from '@/lib/model/views';
import { type ClosedEnds, followEnds, type LastRun } from './early-ends';
import { followRestarts, type Stop } from './restarts';
import type { ResumableRecord } from './resumable';

const timelineLength = 12;
const blindSpansKept = 20;
/** Longer than an ended worker stays away, so a longer gap between snapshots was sleep. */
const sleepGapMs = 45 * second;
/** A run that Continue has begun may take this long to be seen. */
const startingMs = 5 * second;
const receiptLifeMs = 10 * minute;
/** Long enough to be found in the morning. */
const longReceiptLifeMs = 12 * hour;
/** By then it was most likely deleted. */
const unreadableLifeMs = 12 * hour;

/** All that is remembered of one session. It is JSON, and outlives the worker. */
export interface SessionRecord {
  /** The last good one. */
  snapshot?: Session;
  /** When it arrived. */
  seenAt?: number;
  /** When the newest read of the session began. */
  readAt?: number;
  /** When its last inspection began. Every alarm rests on one. */
  inspectedAt?: number;
  /** Why it can't be read now. */
  failure?: Failure;
  /** Since when it alone can't be read, on a server that can. */
  failingSince?: number;
  blind: BlindSpan[];
  /** By running actor. */
  clocks: Record<string, Clock>;
  /** From before a restart or a pause, until a snapshot shows whether those runs go on. */
  restored?: Record<string, Decisions>;
  timeline: TimelineEntry[];
  journal?: Journal;
  receipt?: Receipt;
  incident?: Incident;
  following?: string;
  followedEnd?: RunEnd;
  failedRun?: SessionView['failedRun'];
  /** By actor at rest. */
  lastRuns?: Record<string, LastRun>;
  resumable?: ResumableRecord;
  /** The keys of the faults that auto-stop has acted on since the user's last prompt. */
  faults?: string[];
  /** Auto-stop has got the present run going, and so may stop it even beyond its cap. */
  wasCarriedOn?: boolean;
  stop?: Stop;
  /** When the app's page last sent it a prompt. */
  promptedAt?: number;
  /** No worker was listening for a while before the next snapshot. */
  isPromptUnseen?: boolean;
  restart?: Restart;
  /** The last refused restart that was told of. */
  refusedAt?: number;
  hold?: Hold;
  /** A run has begun in spite of the hold, and has yet to be stopped. */
  isHoldBroken?: boolean;
}

/** One spell of being stuck, or of needing the user. */
export interface Incident {
  state: State;
  /** The last progress before it. Until there is more, a lull in watching doesn't end it. */
  progressAt?: number;
  /** When auto-stop's countdown began, while there is one. */
  countedFrom?: number;
  /** An action was tried on it, so auto-stop leaves it alone. */
  wasActedOn?: boolean;
  /** Auto-stop's skip had no effect, so a stop is next. */
  wasSkipTried?: boolean;
}

export type SessionEventKind =
  'incident' | 'followed-end' | 'failed' | 'receipt' | 'auto-stop-capped' | 'gave-up' | 'restarted';

export const emptyRecord = (): SessionRecord => ({ blind: [], clocks: {}, timeline: [] });

/** Something runs or asks, as far as is known. */
export const isBusy = ({ clocks, restored, journal, incident }: SessionRecord) =>
  Boolean(journal || incident || restored) || Object.keys(clocks).length > 0;

/** Takes a session that can't be read. It keeps its last snapshot and its clocks, for a while. */
export function markUnreadable(record: SessionRecord, placeholder: Session, now: number) {
  record.failure = placeholder.failure;
  record.failingSince ??= now;
  record.snapshot ??= placeholder;
  if (now - record.failingSince < unreadableLifeMs) return;
  Object.assign(record, {
    snapshot: placeholder,
    clocks: {},
    restored: undefined,
    incident: undefined,
  });
}

/** Takes a good snapshot, and moves the clocks on to it. */
export function advanceClocks(
  record: SessionRecord,
  session: Session,
  closed: ClosedEnds,
  now: number,
) {
  const { seenAt, clocks, restored } = record;
  const wasBlind = seenAt !== undefined && Boolean(record.failure || now - seenAt > sleepGapMs);
  if (wasBlind) {
    record.blind = [...record.blind, [seenAt, now] satisfies BlindSpan].slice(-blindSpansKept);
  }
  const events = followEnds(record, session, { closed, wasBlind, now });
  record.clocks = {};
  for (const actor of session.actors.filter(({ phase }) => phase === 'running')) {
    record.clocks[actor.id] = advance(clocks[actor.id] ?? restored?.[actor.id], actor, now);
  }
  if (followRestarts(record, session, now)) events.push('restarted');
  Object.assign(record, {
    snapshot: session,
    seenAt: now,
    failure: undefined,
    failingSince: undefined,
    restored: undefined,
    isPromptUnseen: undefined,
  });
  return events;
}

/** Writes a session's present state into its record, and returns what is new in it. */
export function recordTransitions(
  record: SessionRecord,
  actors: ActorView[],
  willContinue: boolean,
  now: number,
) {
  const events: SessionEventKind[] = [];
  const worst = worstActor({ actors });
  const { state, call } = worst.diagnosis;
  const last = record.timeline.at(-1);
  if (last ? last.state !== state || last.tool !== call?.tool : state !== 'idle') {
    const entry = { at: now, state, tool: call?.tool };
    record.timeline = [...record.timeline, entry].slice(-timelineLength);
  }

  const { incident, following, journal, receipt } = record;
  const progressAt = record.clocks[worst.id]?.progressAt;
  const isSameSilence = incident?.state === 'stuck' && incident.progressAt === progressAt;
  const isLull = (state === 'working' || state === 'slow') && isSameSilence;
  if (!isAlarm(state) && !isLull) record.incident = undefined;
  else if (isAlarm(state) && incident?.state !== state) {
    record.incident = { state, progressAt };
    events.push('incident');
  }

  const isStarting = receipt?.request.action === 'continue' && now - receipt.endedAt < startingMs;
  const goesOn = journal?.automatic || willContinue || (isStarting && !record.failedRun);
  if (following && !goesOn && findActor({ actors }, following)?.phase !== 'running') {
    record.followedEnd = { actorId: following, at: now };
    record.following = undefined;
    events.push('followed-end');
  }

  const isOutdated = receipt && (record.failedRun?.at ?? 0) > receipt.startedAt;
  record.receipt =
    receipt && !(isOutdated && receipt.request.action === 'continue')
      ? reviseReceipt(receipt, actors, now)
      : undefined;
  if (record.receipt && record.receipt !== receipt) events.push('receipt');
  return events;
}

export const hasExpired = ({ outcome, endedAt, automatic, leftovers }: Receipt, now: number) =>
  outcome !== 'needs-consent' &&
  now - endedAt > (automatic || leftovers ? longReceiptLifeMs : receiptLifeMs);

/** A receipt is about one run. It goes when the next begins, and must stay true until then. */
function reviseReceipt(receipt: Receipt, actors: ActorView[], now: number): Receipt | undefined {
  const { request, outcome, steps } = receipt;
  const actor = findActor({ actors }, request.actorId);
  if (hasExpired(receipt, now)) return undefined;
  if (actor?.phase === 'running') {
    if (outcome === 'superseded' || (request.action === 'end' && receipt.leftovers)) return receipt;
    const hasRestarted = request.action === 'stop' && outcome === 'settled';
    return actor.runId !== request.runId || hasRestarted ? undefined : receipt;
  }
  // Drop a consent request once the run has ended, or what Repair was to mend is gone.
  if (outcome === 'needs-consent') {
    return request.action === 'repair' && actor?.phase === 'interrupted' ? receipt : undefined;
  }
  if (!isOpen(outcome) || (request.action !== 'stop' && request.action !== 'skip')) return receipt;
  if (request.action === 'skip' || steps.length === 0 || !isSameRun(actor?.runId, request.runId)) {
    return undefined;
  }
  const headline = msg('outcome_ended_later');
  return {
    ...receipt,
    outcome: 'settled',
    headline,
    failure: undefined,
    remarks: receipt.remarksOnceEnded ?? [],
    endedAt: now,
  };
}
