import { type BlindSpan, type Clock, sleepGapMs, watchedBetween } from './clock';
import { type Holdup, holdupOf } from './holdup';
import { diagnoseLoop, diagnoseRuns } from './loops/diagnose-loop';
import {
  type Actor,
  type Call,
  type Doubt,
  type EarlyEnd,
  type Loop,
  type Question,
  type ThresholdOverrides,
  type Wait,
  withSubagents,
} from './snapshot';
import { type State, worstOf } from './states';
import { minute, second } from './time';

const defaultGraceMs = 30 * second;
/** A loop that spins for ever computes too, so that is taken for work only for so long. */
const longestComputingMs = 30 * minute;
/** Processes are measured every few seconds. */
const vitalsLagMs = 10 * second;
/** A model that has written this lately is taken to be streaming. Polls are 6 s apart. */
const streamingMs = 15 * second;
/** How long a stream is given to go on after a sleep. */
const wakingMs = 30 * second;

export const isComputing = ({ vitals }: Pick<Call, 'vitals'>, now: number) =>
  vitals?.busyAt !== undefined && now - vitals.busyAt < vitalsLagMs;

export interface Diagnosis {
  state: State;
  reason?:
    | 'stop-ignored'
    | 'blocking'
    | 'overdue'
    | 'quiet'
    | 'computing'
    | 'repeating'
    | 'failing'
    | 'spinning'
    | Holdup['kind']
    | 'ended-early'
    | 'over-budget'
    | 'limit'
    | 'snoozed';
  /** Why a run that looks hung is not called stuck. */
  doubt?: Doubt;
  /** The call that holds the run up. */
  call?: Omit<Call, 'child'>;
  /** The last progress, moved on by the time that nobody watched. */
  quietSince?: number;
  /** Its output can't be seen, so it is not known to be quiet, whatever `reason` says. */
  isUnseen?: boolean;
  /** The model was writing when the computer went to sleep, and has been silent since. */
  isLost?: boolean;
  /** When the call's limit, the wait or the snooze runs out. */
  until?: number;
  /** When it becomes stuck if nothing moves, and so must be inspected. */
  stuckAt?: number;
  wait?: Wait;
  question?: Question;
  /** Absent from a `repeating` call, which prints the same line over and over. */
  loop?: Loop;
  /** When the loop last went round. */
  loopedAt?: number;
  /** What an `input` call asks, or where a `serving` one listens. */
  detail?: string;
  earlyEnd?: EarlyEnd;
}

export interface QuietLimits {
  slowMs: number;
  stuckMs: number;
  /** The user set `stuckMs` for this very tool, so it holds inside a declared limit too. */
  isPerTool?: boolean;
}

export interface DiagnoseOptions {
  now: number;
  /** When the snapshot arrived. Nothing is known of the time since. */
  seenAt: number;
  /** When the session's last inspection began. Only silence up to then can be `stuck`. */
  inspectedAt: number;
  clock?: Clock;
  blind: BlindSpan[];
  /** The user chose Keep waiting: until then, and on that loop of calls for as long as it lasts. */
  keepWaiting?: { until: number; loopId?: string };
  /** Runs up to then are not known to have begun by themselves, or the user has dealt with them. */
  runsCountFrom?: number;
  wasStopIgnored?: boolean;
  /** Its `earlyEnd` is neither the user's doing nor dismissed. */
  hasEndedEarly?: boolean;
  /** It was stopped at its budget, and that has not been dismissed. */
  isOverBudget?: boolean;
  thresholdsFor(tool: string | undefined, overrides: ThresholdOverrides | undefined): QuietLimits;
}

interface Leaf {
  owner: Actor;
  call?: Call;
  /** The nearest call above, when the owner is a subagent. */
  through?: Call;
}

/** What the run is really waiting on: the calls and models at the ends of its subagents. */
function leavesOf(owner: Actor, through?: Call): Leaf[] {
  if (owner.calls.length === 0) return [{ owner, through }];
  return owner.calls.flatMap((call) =>
    call.child?.phase === 'running' ? leavesOf(call.child, call) : [{ owner, call, through }],
  );
}

const lastActivityAt = ({ owner, call }: Leaf) =>
  Math.max(owner.progress.at ?? 0, call?.startedAt ?? 0);

function withoutChild(call: Call | undefined) {
  if (!call) return undefined;
  const { child: _child, ...own } = call;
  return own;
}

/** When the computer woke, if it fell asleep while the model wrote its last words so far. */
function wokeMidStream(owner: Actor, { progressAt }: Clock, blind: BlindSpan[]) {
  const sleep = blind.find(
    ([from, to]) => to - from > sleepGapMs && progressAt <= from && from - progressAt < streamingMs,
  );
  return owner.isWriting ? sleep?.[1] : undefined;
}

function diagnoseSilence(
  { owner, call, through }: Leaf,
  clock: Clock,
  options: DiagnoseOptions,
): Diagnosis {
  const { now, blind } = options;
  const blocker = withoutChild(call ?? through);
  if (owner.wait && owner.wait.until > now) {
    return { state: 'waiting', call: blocker, wait: owner.wait, until: owner.wait.until };
  }
  const { thresholds, isOutputUnseen: isUnseen } = call ?? owner;
  const limits = (call?.tools ?? [call?.tool])
    .map((tool) => options.thresholdsFor(tool, thresholds))
    .reduce((longest, next) => (next.stuckMs > longest.stuckMs ? next : longest));
  const quietAt = (time: number) => watchedBetween(clock.progressAt, time, blind);

  // Each rule says how far from `stuck` the run was at a given time.
  const rules: { reason: 'overdue' | 'quiet'; leftMs(time: number): number }[] = [];
  let until: number | undefined;
  if (call?.timeoutMs !== undefined) {
    const { timeoutMs, graceMs = defaultGraceMs } = call;
    const startedAt = Math.max(call.startedAt, clock.askedAt ?? 0);
    const overdueAt = (time: number) => watchedBetween(startedAt, time, blind) - timeoutMs;
    until = startedAt + timeoutMs;
    rules.push({
      reason: 'overdue',
      leftMs: (time) => graceMs - Math.min(overdueAt(time), quietAt(time)),
    });
  }
  const isSilenceEvidence = !isUnseen || thresholds?.stuckMs !== undefined;
  if (limits.isPerTool || (until === undefined && isSilenceEvidence)) {
    rules.push({ reason: 'quiet', leftMs: (time) => limits.stuckMs - quietAt(time) });
  }

  const wokeAt = wokeMidStream(owner, clock, blind);
  if (wokeAt !== undefined) {
    rules.push({
      reason: 'quiet',
      leftMs: (time) => wakingMs - watchedBetween(wokeAt, time, blind),
    });
  }

  const reprieveMs = (time: number) => {
    if (call?.vitals?.busyAt === undefined) return Number.NEGATIVE_INFINITY;
    const idleMs = watchedBetween(call.vitals.busyAt, time, blind);
    const leftMs = Math.max(limits.stuckMs, vitalsLagMs) - idleMs;
    return Math.min(leftMs, call.startedAt + longestComputingMs - time);
  };
  const leftAt = (time: number) =>
    Math.max(reprieveMs(time), Math.min(...rules.map(({ leftMs }) => leftMs(time))));

  const observedAt = Math.min(options.seenAt, owner.progress.observedAt ?? now);
  const quietMs = quietAt(observedAt);
  const common = { call: blocker, quietSince: options.seenAt - quietMs, until, isUnseen };
  const provenAt = Math.min(observedAt, options.inspectedAt);
  const broken = rules.find(({ leftMs }) => leftMs(provenAt) <= 0);
  if (broken && leftAt(provenAt) <= 0) {
    return {
      ...common,
      state: 'stuck',
      reason: broken.reason,
      isLost: wokeAt !== undefined || undefined,
    };
  }

  const stuckAt = rules.length > 0 ? now + leftAt(now) : undefined;
  if (quietMs >= limits.slowMs) {
    const reason = call && isComputing(call, observedAt) ? 'computing' : 'quiet';
    return { ...common, state: 'slow', reason, stuckAt };
  }
  const { callId, since = now } = clock.sameLine ?? {};
  if (
    call &&
    call.id === callId &&
    watchedBetween(since, clock.progressAt, blind) >= limits.slowMs
  ) {
    return { ...common, state: 'slow', reason: 'repeating', stuckAt };
  }
  return { ...common, state: 'working', stuckAt };
}

/** A command that waits for a key, or serves, is slow at once, and stuck by the usual rules. */
function diagnoseLeaf(leaf: Leaf, clock: Clock, options: DiagnoseOptions): Diagnosis {
  const { call } = leaf;
  const server = call && clock.servers?.[call.id];
  const holdup = call && holdupOf(call, server?.address);
  const servingSince = Math.min(clock.progressAt, server?.since ?? clock.progressAt);
  const progressAt = holdup?.isCertain ? servingSince : clock.progressAt;
  const diagnosis = diagnoseSilence(leaf, { ...clock, progressAt }, options);
  const { state, quietSince } = diagnosis;
  if (!holdup || quietSince === undefined || isComputing(call, options.seenAt)) return diagnosis;
  const lastedMs = options.seenAt - (holdup.needsQuiet ? quietSince : servingSince);
  if (lastedMs < holdup.afterMs && !isWorrying(diagnosis)) return diagnosis;
  const { kind: reason, detail } = holdup;
  return { ...diagnosis, state: state === 'stuck' ? state : 'slow', reason, detail };
}

const isWorrying = ({ state }: Diagnosis) => state === 'slow' || state === 'stuck';

/** A loop is seen for what it is, so only silence can be in doubt. */
function withDoubt(diagnosis: Diagnosis, { doubt }: Actor): Diagnosis {
  if (!doubt || !isWorrying(diagnosis) || diagnosis.loop || diagnosis.reason === 'repeating')
    return diagnosis;
  return { ...diagnosis, state: 'slow', doubt, stuckAt: undefined };
}

/** Says what an actor is waiting for, and whether that is a reason to worry. */
export function diagnose(actor: Actor, options: DiagnoseOptions): Diagnosis {
  const asking = withSubagents(actor).find(({ question }) => question);
  if (asking) return { state: 'needs-you', question: asking.question };
  const spinning = diagnoseRuns(actor, options);
  if (actor.phase !== 'running') {
    if (options.isOverBudget) return { state: 'failed', reason: 'over-budget' };
    if (spinning) return spinning;
    const { phase, calls, earlyEnd } = actor;
    const call = withoutChild(calls[0]);
    if (!earlyEnd || !options.hasEndedEarly) return { state: phase, call };
    const state = call ? phase : 'failed';
    return { state, reason: 'ended-early', call, earlyEnd };
  }

  const { now, clock = { progressAt: now } } = options;
  const quietestFirst = leavesOf(actor).sort((a, b) => lastActivityAt(a) - lastActivityAt(b));
  const blocking = actor.isBlocking ? ({ state: 'stuck', reason: 'blocking' } as const) : {};
  const leaves = [
    ...quietestFirst.map((leaf) => diagnoseLeaf(leaf, clock, options)),
    ...[diagnoseLoop(actor, clock, options), spinning].filter((looping) => looping !== undefined),
  ].map((leaf) => withDoubt({ ...leaf, ...blocking }, actor));
  const diagnosis = worstOf(leaves);
  // A run that has not been observed yet may be a newer one than the Stop was for.
  const isUnknown = actor.runId !== clock.runId && actor.progress.observedAt === 0;
  if (options.wasStopIgnored && !isUnknown) {
    const { doubt: _doubt, stuckAt: _stuckAt, ...facts } = diagnosis;
    return { ...facts, state: 'stuck', reason: 'stop-ignored' };
  }

  const waitsUntil = options.keepWaiting?.until ?? 0;
  const times = diagnosis.state === 'stuck' ? [] : leaves.flatMap(({ stuckAt }) => stuckAt ?? []);
  const stuckAt = times.length > 0 ? Math.max(waitsUntil, Math.min(...times)) : undefined;
  if (!isWorrying(diagnosis)) return { ...diagnosis, stuckAt };
  // After a snooze, `stuck` needs an inspection that began once it had ended.
  const isWaitedFor = waitsUntil > (diagnosis.state === 'stuck' ? options.inspectedAt : now);
  if (!isWaitedFor) return { ...diagnosis, stuckAt };
  return {
    ...diagnosis,
    state: 'waiting',
    reason: 'snoozed',
    doubt: undefined,
    until: waitsUntil,
    stuckAt: stuckAt ?? waitsUntil,
  };
}
