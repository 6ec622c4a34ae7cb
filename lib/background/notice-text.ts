import { rescuesPerHour } from '@/lib/model/action';
import { findActor, withSubagents } from '@/lib/model/snapshot';
import { whenText } from '@/lib/model/time';
import { type ActorView, worstActor } from '@/lib/model/views';
import { snake, stateName, t, translate } from '@/lib/platform/i18n';
import type { Need, Notice } from '@/lib/supervisor/events';
import type { News, Watcher } from '@/lib/watch/watcher';

// The words of notifications and pushes. They name the tool at most: arguments, output and
// questions may hold secrets, and lock screens show these.

type Told = News<Notice | Need>;

function whyStuck({ diagnosis: { reason, loop, call, isLost } }: ActorView) {
  if (reason === 'failing' || reason === 'spinning' || reason === 'input' || reason === 'serving')
    return t(`notify_${reason}`);
  if (isLost) return t('notify_lost');
  return loop ? t('notify_loop') : call ? t('notify_stuck_in', call.tool) : t('notify_stuck');
}

function whatIsAsked(actor: ActorView) {
  const { question, calls = [] } = withSubagents(actor).find((it) => it.question) ?? {};
  const [call, another] = calls;
  const isPermission = question?.form && !question.form.options;
  return isPermission && call && !another ? t('notify_allow', call.tool) : t('notify_needs_you');
}

function whyEnded({ session: { continueOffer } }: Told, { diagnosis }: ActorView) {
  const { cause } = diagnosis.earlyEnd?.refusal ?? {};
  const { wait, isRepeat } = continueOffer ?? {};
  if (cause === 'account') return t('notify_account');
  if (isRepeat) return t('notify_failed_again');
  if (cause === 'limit' && wait?.isNamed) return t('notify_limit_until', whenText(wait.until));
  return t(cause === 'limit' ? 'notify_limit_met' : 'notify_ended_early');
}

/** What has happened, in a few words. */
export function headlineOf(news: Told) {
  const { kind, actorId, session } = news;
  const actor = findActor(session, actorId) ?? worstActor(session);
  const { state, until = 0, earlyEnd } = actor.diagnosis;
  switch (kind) {
    case 'stuck':
      return whyStuck(actor);
    case 'needs-you':
      return whatIsAsked(actor);
    case 'ended-early':
    case 'capped':
      return whyEnded(news, actor);
    case 'limit':
      return t(
        earlyEnd?.refusal?.cause === 'limit' ? 'notify_limit' : 'notify_overload',
        whenText(until),
      );
    case 'ended':
      return state === 'idle' || state === 'finished'
        ? t('notify_ended_well')
        : t('notify_ended', stateName(state));
    case 'action-failed': {
      const { policy, outcome = 'unconfirmed' } = session.receipt ?? {};
      if (policy === 'budget') return t('notify_over_budget_running');
      const key = policy === 'keep-stopped' ? 'notify_not_kept_stopped' : 'notify_auto_stop_failed';
      return t(key, t(`outcome_${snake(outcome)}`));
    }
    default:
      return t(`notify_${snake(kind)}`);
  }
}

/** What Unstick will do about it, or why it won't. */
export function outlookText({ kind, session: { autoAction, isAutoStopCapped } }: Told) {
  const capped = t('auto_stop_capped', rescuesPerHour);
  // The session's own outlook may be that of another actor.
  if (kind === 'capped') return capped;
  const action = autoAction && t(`notify_auto_${autoAction}`);
  return [action, isAutoStopCapped && capped].filter(Boolean).join(' ');
}

/** With the actor's name, where the session has several. */
export function sessionName({ actorId, session }: Told) {
  const name = session.actors.length > 1 && findActor(session, actorId)?.name;
  return name ? `${session.title} · ${translate(name)}` : session.title;
}

export const serverName = ({ appName, id }: Watcher) => `${appName} · ${new URL(id.origin).host}`;
