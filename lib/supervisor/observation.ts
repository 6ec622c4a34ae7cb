import { advance, type BlindSpan, type Clock, isSameRun, sleepGapMs } from '@/lib/model/clock';
import type { Failure } from '@/lib/model/failure';
import { findActor, type Session } from '@/lib/model/snapshot';
import { type ActorView, type TimelineEntry, worstActor } from '@/lib/model/views';
import type { Read } from './events';

const timelineLength = 12;
const blindSpansKept = 20;

/** What has been seen of a session, and when. It holds no decision. */
export interface Observation {
  /** The last good one. */
  snapshot?: Session;
  /** When it arrived. */
  at?: number;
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
  timeline: TimelineEntry[];
}

const hasSameRuns = (a: Session, b: Session) =>
  a.actors.every(({ id, phase, runId }) => {
    const other = findActor(b, id);
    return other?.phase === phase && isSameRun(other.runId, runId);
  });

/** A slow inspection still shows progress, unless what overtook it showed another run. */
export function isOutdated({ readAt = 0, snapshot }: Observation, session: Session, read?: Read) {
  if (!read || read.startedAt >= readAt) return false;
  return !(read.isInspection && snapshot && hasSameRuns(snapshot, session));
}

/** Nobody has watched for a while: the browser was closed or asleep, or the site paused. */
export const hasLongGap = ({ at }: Observation, now: number) =>
  at === undefined || now - at > sleepGapMs;

export const hasGap = (seen: Observation, now: number) =>
  seen.failure !== undefined || hasLongGap(seen, now);

/** Takes a good snapshot, and moves the clocks on to it. */
export function observe(
  seen: Observation,
  snapshot: Session,
  read: Read | undefined,
  now: number,
): Observation {
  const gap: BlindSpan[] = seen.at !== undefined && hasGap(seen, now) ? [[seen.at, now]] : [];
  const running = snapshot.actors.filter(({ phase }) => phase === 'running');
  return {
    snapshot,
    at: now,
    readAt: read ? Math.max(seen.readAt ?? 0, read.startedAt) : seen.readAt,
    inspectedAt: read?.isInspection ? read.startedAt : seen.inspectedAt,
    blind: [...seen.blind, ...gap].slice(-blindSpansKept),
    clocks: Object.fromEntries(running.map((it) => [it.id, advance(seen.clocks[it.id], it, now)])),
    timeline: seen.timeline,
  };
}

/** Takes a session that can't be read. It keeps its last snapshot and its clocks. */
export const observeFailure = (seen: Observation, placeholder: Session, now: number) => ({
  ...seen,
  snapshot: seen.snapshot ?? placeholder,
  failure: placeholder.failure,
  failingSince: seen.failingSince ?? now,
});

export function extendTimeline(seen: Observation, actors: ActorView[], now: number): Observation {
  const { state, call } = worstActor({ actors }).diagnosis;
  const last = seen.timeline.at(-1);
  const isSame = last ? last.state === state && last.tool === call?.tool : state === 'idle';
  if (isSame) return seen;
  const entry = { at: now, state, tool: call?.tool };
  return { ...seen, timeline: [...seen.timeline, entry].slice(-timelineLength) };
}
