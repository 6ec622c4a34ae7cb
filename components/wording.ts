import { say, snake, t } from '@/lib/i18n';
import type { Receipt } from '@/lib/stop/plan';
import { duration, second } from '@/lib/time';
import type { Trouble } from '@/lib/transport/trouble';
import type { ActorView } from '@/lib/watch/view';

/** A shorter pause is just a run's ordinary rhythm. */
const noticeableQuietMs = 10 * second;

/** The tool, or other work, that an actor waits on. */
export function subjectOf({ finding, phase, work }: ActorView) {
  if (finding.call) return finding.call.tool;
  if (phase !== 'running' || finding.question) return undefined;
  return work ? say(work) : t('work_model');
}

/** The one time that says most: how long it has been quiet, has run, or has left to wait. */
export function timeOf({ finding, phase }: ActorView, now: () => number) {
  const { state, quietSince, until, call } = finding;
  if (phase !== 'running' || state === 'needs-you') return undefined;
  if (state === 'waiting' && until) return t('time_left', duration(until - now() + second - 1));
  const quietMs = quietSince === undefined ? 0 : now() - quietSince;
  if (quietMs >= noticeableQuietMs) return t('time_quiet', duration(quietMs));
  return call && duration(now() - call.startedAt);
}

function limitOf({ finding: { state, until } }: ActorView, now: () => number) {
  if (until === undefined || state === 'waiting') return undefined;
  const leftMs = until - now();
  return leftMs > 0 ? t('time_gives_up', duration(leftMs)) : t('time_overdue', duration(-leftMs));
}

export const joined = (...parts: (string | false | undefined)[]) =>
  parts.filter(Boolean).join(' · ');

/** `ctx_execute · quiet 4:12 · gives up in 5:48` */
export const summaryOf = (actor: ActorView, now: () => number) =>
  joined(subjectOf(actor), timeOf(actor, now), limitOf(actor, now));

/** What is happening, then what to do. */
export function explanationOf({ finding: { state, why, wait, question, call } }: ActorView) {
  if (question) return say(question.text);
  if (why === 'quiet') return t(state === 'stuck' ? 'why_quiet_stuck' : 'why_quiet_slow');
  if (why) return t(`why_${snake(why)}`);
  if (wait) return say(wait.reason);
  if (state === 'interrupted' && call) return t('why_interrupted');
  if (state === 'never-started') return t('why_never_started');
  return undefined;
}

export const troubleText = ({ cause, text, status }: Trouble) =>
  text ? say(text) : t(`trouble_${snake(cause)}`, status ?? '');

export const seconds = (ms: number) => t('time_seconds', (ms / second).toFixed(1));

export function headlineOf({ headline, outcome, order }: Receipt) {
  if (headline) return say(headline);
  if (outcome === 'settled' && order.action === 'skip') return t('outcome_skipped');
  if (outcome === 'still-running' && order.action !== 'stop') return t('outcome_no_effect');
  return t(`outcome_${snake(outcome)}`);
}
