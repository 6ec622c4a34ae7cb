import { attemptsOnRun, awaitsStop, type Policy } from './policy';

/** Stops a run that stays stuck. */
export const autoStop: Policy = {
  id: 'auto-stop',
  propose(facts, { autoStopMs: afterMs }) {
    if (afterMs === undefined || !awaitsStop(facts)) return undefined;
    // What Unstick has itself got going, it stops even beyond the cap.
    const wasCarriedOn =
      facts.run.origin === 'continue' ||
      attemptsOnRun(facts).some(({ by, action }) => by === 'carry-on' && action === 'skip');
    return { action: 'stop', afterMs, counts: !wasCarriedOn };
  },
};
