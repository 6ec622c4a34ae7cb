import type { Receipt } from '@/lib/model/action';
import { findActor } from '@/lib/model/snapshot';
import { isAtRest, type State } from '@/lib/model/states';
import { second } from '@/lib/model/time';
import type { ActorView, SessionView } from '@/lib/model/views';
import { stopTargetOf, worstActor } from '@/lib/model/views';
import { stateName, translate } from '@/lib/platform/i18n';
import { tickingNow } from '../common/now';
import { totalsText } from '../common/totals';
import {
  actorName,
  diagnosisName,
  evidenceOf,
  headlineOf,
  joined,
  limitOf,
  noticeableQuietMs,
  seconds,
  statusName,
  subjectOf,
  timeOf,
} from '../common/wording';

const receiptShownMs = 12 * second;

/** What the pill says. */
export interface Status {
  tone: State;
  title: string;
  summary?: string;
  /** Shown as far as there is room. */
  command?: string;
  /** All of a run's figures, and the one that is shown where there is less room. */
  totals?: [all: string, usage: string];
  /** An actor's name, in the words and in the button, may need a second row. */
  mayWrap?: boolean;
  /** It tells how an action ended, not what runs. */
  isReceipt?: boolean;
}

/** An auto-stop may have come while nobody was looking, so its receipt waits to be dismissed. */
export const isNews = ({ policy, leftovers, endedAt }: Receipt) =>
  policy || leftovers !== undefined || (Date.now() - endedAt < receiptShownMs && tickingNow() > 0);

/** A healthy run says what it waits for only once that has taken a while. */
export const isNoticeable = ({ diagnosis: { state, quietSince } }: ActorView) =>
  state !== 'working' || tickingNow() - (quietSince ?? tickingNow()) >= noticeableQuietMs;

/** The actor that the pill is about. */
export const pillActor = (session: SessionView, idInView: string | undefined) =>
  findActor(session, idInView) ?? stopTargetOf(session) ?? worstActor(session);

export const plainStatus = (state: State): Status => ({ tone: state, title: stateName(state) });

export function actorStatus(session: SessionView, actor: ActorView): Status {
  const { state } = actor.diagnosis;
  const name = actorName(session, actor.id);
  const totals = actor.phase === 'running' ? actor.taskTotals : undefined;
  const isHealthy = state === 'working';
  const command = evidenceOf(actor.diagnosis);
  // Where there is no room for both, the limit is left to the card.
  const limit = !isHealthy && !(command && name) && limitOf(actor, tickingNow);
  return {
    tone: state,
    title: diagnosisName(actor.diagnosis),
    summary: isNoticeable(actor)
      ? joined(name, subjectOf(actor), timeOf(actor, tickingNow), limit)
      : name,
    command: isHealthy ? undefined : command,
    totals: totals && [totalsText(totals), totalsText(totals, 'short')],
    mayWrap: name !== undefined,
  };
}

/** Undefined when there is nothing to say, and the pill should be out of the way. */
export function statusOf(
  session: SessionView,
  actor: ActorView,
  { isOpen, isDismissed }: { isOpen: boolean; isDismissed: boolean },
): Status | undefined {
  const { state, journal, receipt } = session;
  if (journal) {
    const step = journal.steps.at(-1);
    const whom = actorName(session, journal.request.actorId);
    const summary = joined(whom, step && translate(step.label));
    return { tone: state, title: statusName(session), summary };
  }
  if (state === 'offline') return plainStatus(state);

  const isInactive = isAtRest(state) || isDismissed;
  const isOutdated = (session.failedRun?.at ?? 0) > (receipt?.startedAt ?? 0);
  if (isInactive && receipt && !isOutdated && (isOpen || isNews(receipt))) {
    const isSuccess = receipt.outcome === 'settled';
    const took = isSuccess && seconds(receipt.endedAt - receipt.startedAt);
    return {
      tone: isSuccess ? 'finished' : state,
      title: headlineOf(receipt),
      summary: joined(actorName(session, receipt.request.actorId), took),
      isReceipt: true,
    };
  }
  return isInactive && !session.failedRun ? undefined : actorStatus(session, actor);
}
