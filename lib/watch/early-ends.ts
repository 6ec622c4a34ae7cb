import { earlyEndLifeMs } from '@/lib/model/early-end';
import { faultOf } from '@/lib/model/fault';
import { type Actor, type EarlyEnd, findActor, type Session } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { SessionEventKind, SessionRecord } from './session-record';

// Decides which ends of runs are news: none that the user caused, or has dismissed.

/** An end that was found later than this is listed, but not announced. */
const announcedMs = minute;
/** An app may record how a run ended a moment after it reports the end. */
const settlingMs = 3 * second;

/** How an actor's last run was seen to end. It is kept until the next begins. */
export interface LastRun {
  endedAt: number;
  wasStopped?: boolean;
  /** The server was out of reach, or unwatched, at the time. */
  wasUnseen?: boolean;
  /** It ended while it waited to retry, which takes a stop, perhaps from another browser. */
  wasWaiting?: boolean;
}

/** By `endKey`, when each early end was dismissed, or found to be the user's own stop. */
export type ClosedEnds = Record<string, number>;

export const endKey = (sessionId: string, actorId: string, { id }: Pick<EarlyEnd, 'id'>) =>
  `${sessionId} ${actorId} ${id}`;

export const isSettling = ({ lastRuns = {} }: SessionRecord, now: number) =>
  Object.values(lastRuns).some(({ endedAt }) => now - endedAt < settlingMs);

/** The actor whose run an action of ours may be ending, or may yet end. */
function stopTargetId({ journal, receipt }: SessionRecord) {
  const wasSent =
    receipt?.request.action === 'stop' &&
    receipt.outcome !== 'superseded' &&
    receipt.steps.length > 0;
  if (journal) return journal.request.action === 'continue' ? undefined : journal.request.actorId;
  return wasSent ? receipt?.request.actorId : undefined;
}

function noteEnd(record: SessionRecord, { id, phase }: Actor, wasBlind: boolean, now: number) {
  const { [id]: before, ...others } = record.lastRuns ?? {};
  const clock = record.clocks[id];
  const hasEnded = phase !== 'running' && Boolean(clock ?? record.restored?.[id]);
  const wasStopped = stopTargetId(record) === id || clock?.wasToldToStop;
  const { wait } = findActor({ actors: record.snapshot?.actors ?? [] }, id) ?? {};
  const wasWaiting = (wait?.until ?? 0) > now;
  const last = hasEnded
    ? { endedAt: now, wasStopped, wasWaiting, wasUnseen: wasBlind || !clock }
    : before;
  record.lastRuns = last && phase !== 'running' ? { ...others, [id]: last } : others;
  // Some apps record a run that the user stopped as failed.
  return hasEnded && phase === 'failed' && !wasStopped;
}

/** Takes a good snapshot, before the clocks are moved on to it. */
export function followEnds(
  record: SessionRecord,
  session: Session,
  { closed, wasBlind, now }: { closed: ClosedEnds; wasBlind: boolean; now: number },
) {
  const events: SessionEventKind[] = [];
  const { failedRun } = record;
  const failed = findActor(session, failedRun?.actorId);
  const stands = failedRun?.endId
    ? failed?.earlyEnd?.id === failedRun.endId
    : failed?.phase === 'failed';
  if (!stands || now - (failedRun?.at ?? 0) > earlyEndLifeMs) record.failedRun = undefined;

  for (const actor of session.actors) {
    const { id: actorId, earlyEnd: end } = actor;
    if (noteEnd(record, actor, wasBlind, now) && !end) {
      record.failedRun = { actorId, at: now };
      events.push('failed');
    }
    if (!end || record.failedRun || endKey(session.id, actorId, end) in closed) continue;

    const { at = now } = end;
    const known = record.lastRuns?.[actorId];
    // A later run may have come and gone between two readings.
    const run = known && at <= known.endedAt + settlingMs ? known : undefined;
    if (run?.wasStopped) closed[endKey(session.id, actorId, end)] = now;
    // Without an outage, such a transcript may be another program's, or one that a tool has ended.
    const isCredible = end.kind === 'restart' ? run?.wasUnseen : run || end.at !== undefined;
    const endedAt = end.kind === 'restart' ? now : Math.min(at, now);
    if (run?.wasStopped || !isCredible || now - endedAt > earlyEndLifeMs) continue;

    const isNews = run !== undefined || now - endedAt < announcedMs;
    const fault = faultOf({ state: 'failed', earlyEnd: end });
    record.failedRun = { actorId, at: endedAt, endId: end.id };
    const isSpared = !isNews || run?.wasWaiting;
    record.resumable = fault && { id: end.id, actorId, fault, at: endedAt, isSpared };
    if (isNews) events.push('failed');
  }
  return events;
}
