import { digest } from './digest';
import { type Actor, type Call, withSubagents } from './snapshot';
import { minute, second } from './time';

const longestLapseMs = 2 * minute;
/** Longer than an ended worker stays away, so a longer gap between snapshots was sleep. */
export const sleepGapMs = 45 * second;

/** What is remembered of one run between readings. */
export interface Clock {
  runId?: string;
  progressAt: number;
  mark?: string;
  /** The last time that the run was asking the user. A call's limit counts from there. */
  askedAt?: number;
  /** It outlasts a lapse, such as one odd result. */
  loop?: { id: string; size: number; since: number; grewAt: number; hasLapsed?: boolean };
  /** Since when a call has printed one line and no other. */
  sameLine?: { callId: string; digest: string; since: number };
  /** By call, where it has said that it listens, and since when. Its log soon pushes that out. */
  servers?: Record<string, { address: string; since: number }>;
}

/** A time asleep or offline. */
export type BlindSpan = [from: number, to: number];

export function watchedBetween(from: number, to: number, blind: BlindSpan[]) {
  const missed = blind.map(([start, end]) => Math.min(end, to) - Math.max(start, from));
  return Math.max(0, to - from - missed.reduce((sum, ms) => sum + Math.max(0, ms), 0));
}

/** Runs count as the same unless both are known and differ. */
export const isSameRun = (a: string | undefined, b: string | undefined) =>
  a === undefined || b === undefined || a === b;

function progressOf(members: Actor[]) {
  const times = members.flatMap(({ progress }) => progress.at ?? []);
  const marks = members.flatMap(({ progress }) => progress.mark ?? []);
  return {
    at: times.length > 0 ? Math.max(...times) : undefined,
    mark: marks.length > 0 ? marks.join('|') : undefined,
    isDated: times.length === members.length,
  };
}

function followLoop(before: Clock['loop'], members: Actor[], now: number): Clock['loop'] {
  const loops = members.flatMap(({ loop }) => (loop && loop.kind !== 'runs' ? loop : []));
  const loop = loops.find(({ id }) => id === before?.id) ?? loops[0];
  if (!loop) {
    return before && now - before.grewAt < longestLapseMs
      ? { ...before, hasLapsed: true }
      : undefined;
  }
  const { id, size } = loop;
  // One that was left, and has been found anew, counts from the start.
  const isAnother = id !== before?.id || (before.hasLapsed && size <= before.size);
  if (isAnother) return { id, size, since: now, grewAt: now };
  return size === before.size ? before : { id, size, since: before.since, grewAt: now };
}

function followServers(before: Clock['servers'], members: Actor[], now: number) {
  const servers = members
    .flatMap(({ calls }) => calls)
    .map(({ id, address }) => [id, before?.[id] ?? (address && { address, since: now })])
    .filter(([, server]) => server);
  return servers.length > 0 ? Object.fromEntries(servers) : undefined;
}

/** The first and the last line of a call's output may be cut. */
function onlyLineOf({ output = '' }: Call) {
  const lines = output.split('\n').slice(1, -1);
  return lines.length >= 3 && new Set(lines).size === 1 ? lines[0] : undefined;
}

function followSameLine(before: Clock['sameLine'], members: Actor[], now: number) {
  const call = members.flatMap(({ calls }) => calls).find(onlyLineOf);
  if (!call) return undefined;
  const seen = { callId: call.id, digest: digest(onlyLineOf(call) ?? ''), since: now };
  return before?.callId === seen.callId && before.digest === seen.digest ? before : seen;
}

/** Moves a running actor's clock on to a reading. Its subagents share the clock. */
export function advance(previous: Partial<Clock> | undefined, actor: Actor, now: number): Clock {
  const members = withSubagents(actor);
  const { at, mark, isDated } = progressOf(members);
  const known = previous && isSameRun(previous.runId, actor.runId) ? previous : undefined;
  const clock: Clock = {
    progressAt: isDated && at !== undefined ? at : now,
    ...known,
  };

  // A first mark counts as progress now, unless the snapshot also dates the last progress.
  const hasMoved = clock.mark === undefined ? at === undefined : mark !== clock.mark;
  if (at !== undefined && at > clock.progressAt) clock.progressAt = at;
  else if (mark !== undefined && hasMoved) clock.progressAt = now;
  if (members.some(({ question }) => question)) clock.askedAt = now;
  const isPaused = clock.askedAt === now || members.some(({ wait }) => wait && wait.until > now);

  return {
    ...clock,
    runId: actor.runId ?? clock.runId,
    mark: mark ?? clock.mark,
    loop: followLoop(clock.loop, members, now),
    servers: followServers(clock.servers, members, now),
    sameLine: followSameLine(clock.sameLine, members, now),
    progressAt: isPaused ? now : Math.min(clock.progressAt, now),
  };
}
