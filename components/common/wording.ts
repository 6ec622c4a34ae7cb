import type { Receipt } from '@/lib/model/action';
import { type Diagnosis, isComputing } from '@/lib/model/diagnose';
import { commandOf } from '@/lib/model/sanitize';
import { type EarlyEnd, findActor, type Loop } from '@/lib/model/snapshot';
import { duration, minute, second, whenText } from '@/lib/model/time';
import { type ActorView, type SessionView, worstActor } from '@/lib/model/views';
import { snake, stateName, t, translate } from '@/lib/platform/i18n';

/** A shorter pause is just a run's ordinary rhythm. */
export const noticeableQuietMs = 10 * second;

export function diagnosisName({ state, reason, doubt, earlyEnd, wait }: Diagnosis) {
  if (reason === 'limit')
    return t(earlyEnd?.refusal?.cause === 'limit' ? 'limit_name' : 'limit_overload');
  if (state === 'waiting' && wait?.retryAfter !== undefined) return t('retry_name');
  if (reason === 'over-budget') return t('budget_state');
  if (doubt) return translate(doubt.title);
  // It may have been somebody's stop, which is no failure.
  return earlyEnd?.kind === 'unknown' ? t('end_unknown_title') : stateName(state);
}

/** A session's state by name. Every running action is `stopping`, but only a stop is called so. */
export function statusName(session: SessionView) {
  const { state, journal } = session;
  if (state === 'slow' || state === 'failed' || state === 'waiting')
    return diagnosisName(worstActor(session).diagnosis);
  const action = journal?.request.action ?? 'stop';
  if (action === 'stop') return stateName(state);
  return t(action === 'skip' || action === 'repair' ? `doing_${action}` : 'doing_other');
}

/** The page contract's `data-reason`: why a session is in its state. */
export function reasonOf(session: SessionView) {
  const { state, reason } = worstActor(session).diagnosis;
  const own = state === session.state && reason !== 'snoozed' ? reason : undefined;
  return own ?? (session.restart && 'restarted');
}

/** Undefined for a session's only actor, which needs no name. */
export function actorName(session: SessionView, actorId: string | undefined) {
  const name = session.actors.length > 1 ? findActor(session, actorId)?.name : undefined;
  return name && translate(name);
}

/** `edit on cart.ts failed 6 times alike` */
function loopName({ kind, rounds, failed }: Loop) {
  if (!failed) return t(`work_loop_${kind}`, rounds);
  const { tool, file } = failed;
  return t('work_loop_failing', file ? t('work_on_file', tool, file) : tool, rounds);
}

/** The loop, the prompt or the command that holds a run up, in one line. */
export function evidenceOf({ reason, loop, detail, call, wait }: Diagnosis) {
  if (wait?.retryAfter !== undefined) return undefined;
  // A note has the last answer in full.
  if (loop) return loop.kind === 'runs' ? undefined : loop.sample.replaceAll('\n', '; ');
  return reason === 'input' ? detail : call && commandOf(call);
}

/** The tool, or other work, that an actor waits on. */
export function subjectOf({ diagnosis, phase, work }: ActorView) {
  const { reason, until = 0, earlyEnd, wait } = diagnosis;
  if (reason === 'limit') return t('limit_resumes', whenText(until));
  if (earlyEnd)
    return t(earlyEnd.refusal ? `work_refused_${earlyEnd.refusal.cause}` : 'work_ended_early');
  if (wait?.retryAfter) return wait.retryAfter;
  if (diagnosis.loop) return loopName(diagnosis.loop);
  if (diagnosis.call) return diagnosis.call.tool;
  if (phase !== 'running' || diagnosis.question) return undefined;
  return work ? translate(work) : t('work_model');
}

export const dollars = (cost: number) => (cost < 0.005 ? '<$0.01' : `$${cost.toFixed(2)}`);

export const roughly = (ms: number) =>
  ms < minute
    ? t('time_seconds', Math.max(0, Math.floor(ms / second)))
    : t('time_minutes', Math.floor(ms / minute));

/** The one time that says most: how long it has been quiet, has run, or has left to wait. */
export function timeOf({ diagnosis, phase }: ActorView, now: () => number) {
  const { state, reason, quietSince, until, call, loop, isUnseen } = diagnosis;
  if (phase !== 'running' || state === 'needs-you') return undefined;
  if (state === 'waiting' && until) return t('time_left', duration(until - now() + second - 1));
  // The name of any other loop has its count.
  if (loop) return reason === 'repeating' ? t('loop_rounds', loop.rounds) : undefined;
  if (diagnosis.isLost) return t('work_lost');
  if (reason === 'serving' && diagnosis.detail) return t('work_serving_at', diagnosis.detail);
  if (reason === 'input' || reason === 'serving') return t(`work_${reason}`);
  if (reason === 'repeating') return t('work_same_line');
  if (reason === 'computing' && call) return t('time_computing', duration(now() - call.startedAt));
  if (isUnseen && call) return t('time_running', roughly(now() - call.startedAt));
  const quietMs = quietSince === undefined ? 0 : now() - quietSince;
  if (quietMs < noticeableQuietMs) return call && duration(now() - call.startedAt);
  return isUnseen ? t('time_running', roughly(quietMs)) : t('time_quiet', duration(quietMs));
}

export function limitOf({ diagnosis: { state, until } }: ActorView, now: () => number) {
  if (until === undefined || state === 'waiting') return undefined;
  const leftMs = until - now();
  return leftMs > 0 ? t('time_gives_up', duration(leftMs)) : t('time_overdue', duration(-leftMs));
}

/** `npm · no output 4:12 · no CPU, disk or network for 4:10`, or `cc1plus · computing, 98% CPU` */
export function vitalsOf({ call, quietSince = Infinity }: Diagnosis, now: number) {
  if (!call?.vitals) return undefined;
  const { name, cpuPercent, bytesPerS, activeAt } = call.vitals;
  const megabytes = (bytesPerS ?? 0) / 1e6;
  if (isComputing(call, now)) {
    return megabytes > cpuPercent / 20
      ? joined(name, t('vitals_transferring', megabytes.toFixed(1)))
      : joined(name, t('vitals_computing', cpuPercent));
  }
  const isQuiet = (since: number) => now - since >= noticeableQuietMs;
  const idleKey = bytesPerS === undefined ? 'vitals_no_cpu' : 'vitals_idle';
  return joined(
    name,
    isQuiet(quietSince) && t('vitals_no_output', duration(now - quietSince)),
    isQuiet(activeAt) ? t(idleKey, duration(now - activeAt)) : t('vitals_light'),
  );
}

export const joined = (...parts: (string | false | undefined)[]) =>
  parts.filter(Boolean).join(' · ');

/** `ctx_execute · quiet 4:12 · gives up in 5:48` */
export const summaryOf = (actor: ActorView, now: () => number) =>
  joined(subjectOf(actor), timeOf(actor, now), limitOf(actor, now));

/** What is happening, then what to do. */
export function explanationOf({ diagnosis }: ActorView) {
  const { state, reason, wait, question, call, loop, doubt, isUnseen, isLost } = diagnosis;
  if (question) return translate(question.text);
  if (doubt) return translate(doubt.text);
  if (reason === 'quiet' && isLost) return t('why_lost');
  if (reason === 'quiet') {
    const quietFor = roughly(Date.now() - (diagnosis.quietSince ?? Date.now()));
    return t(
      `why_${isUnseen ? 'unseen' : 'quiet'}_${state === 'stuck' ? state : 'slow'}`,
      quietFor,
    );
  }
  if (loop && reason !== 'snoozed' && reason !== 'stop-ignored') return t(`why_loop_${loop.kind}`);
  if (reason === 'repeating') return t('why_same_line');
  // A note says that, beside Continue.
  if (reason === 'over-budget' || reason === 'limit') return undefined;
  if (reason && reason !== 'ended-early' && reason !== 'failing' && reason !== 'spinning')
    return t(`why_${snake(reason)}`);
  if (wait) return translate(wait.reason);
  if (state === 'interrupted' && call) return t('why_interrupted');
  if (state === 'never-started') return t('why_never_started');
  return undefined;
}

export const earlyEndText = ({ kind, refusal }: EarlyEnd) =>
  t(kind === 'refused' ? `end_refused_${refusal?.cause ?? 'other'}` : `end_${snake(kind)}`);

/** `12 rounds · 48,200 tokens · $0.31` */
export function tallyOf({ rounds, usage }: Loop) {
  const tokens = usage?.tokens.toLocaleString();
  return joined(
    t('loop_rounds', rounds),
    tokens && t(usage?.isOfSession ? 'loop_session_tokens' : 'loop_tokens', tokens),
    usage?.cost !== undefined && usage.cost >= 0.005 && dollars(usage.cost),
  );
}

export const seconds = (ms: number) => t('time_seconds', (ms / second).toFixed(1));

export function headlineOf({ headline, outcome, request }: Receipt) {
  if (headline) return translate(headline);
  if (outcome === 'settled' && request.action === 'skip') return t('outcome_skipped');
  if (outcome === 'still-running' && request.action !== 'stop') return t('outcome_no_effect');
  return t(`outcome_${snake(outcome)}`);
}

/** `Stopped · Assistant` */
export const receiptTitle = (session: SessionView, receipt: Receipt) =>
  joined(headlineOf(receipt), actorName(session, receipt.request.actorId));
