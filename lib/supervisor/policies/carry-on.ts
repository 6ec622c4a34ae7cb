import { faultOf } from '@/lib/model/fault';
import type { Attempt, EndedRun } from '../state';
import {
  type ActorFacts,
  attemptsOnRun,
  attemptsOnTrouble,
  awaitsStop,
  mayGoOnUnasked,
  type Policy,
  type Proposal,
} from './policy';

const mostComebacks = 2;

/** `superseded` is a Continue that another browser sent. */
const gotItGoing = ({ by, action, result }: Attempt) =>
  by === 'carry-on' &&
  action !== 'stop' &&
  (result?.outcome === 'settled' || result?.outcome === 'superseded');

const keepsComingBack = ({ intent }: ActorFacts, key: string | undefined) =>
  intent.attempts.filter((it) => gotItGoing(it) && it.fault === key).length >= mostComebacks;

function whileStuck(facts: ActorFacts, afterMs: number): Proposal {
  const { diagnosis } = facts.actor;
  const { skip } = diagnosis.call ?? {};
  // The stop after a skip that had no effect is part of the same rescue.
  const hasSkipped = attemptsOnTrouble(facts).some(({ action }) => action === 'skip');
  // A skip that needs a confirmation would hit other calls too.
  const skips =
    skip && !skip.confirm && !hasSkipped && !keepsComingBack(facts, faultOf(diagnosis)?.key);
  return { action: skips ? 'skip' : 'stop', afterMs, counts: !hasSkipped };
}

function afterEnd(facts: ActorFacts, { offer, end }: EndedRun, afterMs: number) {
  const { earlyEnd, question, cannotContinue } = facts.actor;
  const attempts = attemptsOnRun(facts);
  const last = attempts.at(-1);
  if (!offer || offer.isForUserOnly || cannotContinue || question) return undefined;
  if (last?.action === 'continue') return undefined;

  const isOwnStop = last?.by === 'carry-on' && last.action === 'stop';
  // An unknown end may be somebody's stop. A refusal is waited out, or lasts.
  const isFinal = earlyEnd?.kind === 'unknown' || earlyEnd?.kind === 'refused';
  const mayGoOn = end === 'early' ? !isFinal : isOwnStop && last.result?.outcome === 'settled';
  if (!mayGoOn) return undefined;
  if (keepsComingBack(facts, offer.fault.key)) return 'give-up';
  // Its stop has had the countdown, and its place under the cap.
  const isRescue = end !== 'early';
  return { action: 'continue', afterMs: isRescue ? 0 : afterMs, counts: !isRescue } as const;
}

/** Gets a run going again: skips a hung call, or stops the run and continues it. */
export const carryOn: Policy = {
  id: 'carry-on',
  propose(facts, { autoStopMs, carriesOn, canContinue }) {
    const { run } = facts;
    if (autoStopMs === undefined || !carriesOn || !canContinue) return undefined;
    if (!mayGoOnUnasked(facts)) return undefined;
    // No prompt mends a spin: its cause is in the app, the provider or an extension.
    const fault = run.phase === 'ended' ? run.offer?.fault : faultOf(facts.actor.diagnosis);
    if (fault?.kind === 'spinning') return undefined;
    if (run.phase === 'ended') return afterEnd(facts, run, autoStopMs);
    return awaitsStop(facts) ? whileStuck(facts, autoStopMs) : undefined;
  },
};
