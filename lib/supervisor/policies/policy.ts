import type { PolicyId } from '@/lib/model/action';
import type { Fault } from '@/lib/model/fault';
import type { ActorView } from '@/lib/model/views';
import type { Context } from '../events';
import type { ActorState, Run } from '../state';

/** All that a policy may know of one actor. */
export interface ActorFacts extends ActorState {
  actor: ActorView;
  run: Run;
}

export interface Proposal {
  action: 'stop' | 'skip' | 'continue';
  /** The countdown, in watched time. */
  afterMs: number;
  /** By the wall clock, which goes on while the computer sleeps. */
  notBefore?: number;
  /** It counts toward the hourly cap, and is held back by it. */
  counts: boolean;
  /** Why, where the diagnosis doesn't say. It decides the prompt of the Continue that is offered. */
  fault?: Fault;
}

/**
 * Something that Unstick does by itself. A policy only says what it wants, given how things stand.
 * `step` applies Cancel, the countdown, the cap and the last look to all of them.
 */
export interface Policy {
  id: PolicyId;
  /**
   * It carries out a standing order of the user's, and makes no judgement of the run. So it shows no
   * countdown, Cancel auto-stop is not about it, and the run need not be proven stuck.
   */
  isOrder?: boolean;
  /**
   * `give-up` says that it would act, but that this is of no use. The user is told. `hold` says that
   * no later policy may act either.
   */
  propose(facts: ActorFacts, context: Context): Proposal | 'give-up' | 'hold' | undefined;
}

export const attemptsOnRun = ({ run, intent }: ActorFacts) =>
  intent.attempts.filter((attempt) => attempt.run === run.number);

/** What has been tried, by anyone, since it became stuck. */
export const attemptsOnTrouble = ({ intent, trouble }: ActorFacts) =>
  intent.attempts.filter(({ result }) => trouble && result && result.at >= trouble.since);

/** What the user has tried to stop stays stopped, and so does a run that has undone a stop. */
export const mayGoOnUnasked = ({ run, intent }: ActorFacts) =>
  !run.wish && run.origin !== 'itself' && !intent.keepStopped && !intent.appStop;

/** Whether a run is stuck, beyond doubt, and nobody has tried to stop it since. */
export function awaitsStop(facts: ActorFacts) {
  const { diagnosis, isBlocking, doubt } = facts.actor;
  const wasTried = attemptsOnTrouble(facts).some(
    ({ by, action, wasSent }) => by === 'user' || (action === 'stop' && wasSent),
  );
  // To stop one of many short runs ends nothing. That takes Keep stopped, which is the user's choice.
  if (diagnosis.loop?.kind === 'runs') return false;
  // One that blocks its server can't be looked at once more.
  return diagnosis.state === 'stuck' && !isBlocking && !doubt && !wasTried;
}
