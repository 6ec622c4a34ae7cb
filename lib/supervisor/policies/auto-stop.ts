import { awaitsStop, type Policy } from './policy';

/** Stops a run that stays stuck. That saves tokens, so the hourly cap doesn't hold it back. */
export const autoStop: Policy = {
  id: 'auto-stop',
  propose: (facts, { autoStopMs: afterMs }) =>
    afterMs !== undefined && awaitsStop(facts)
      ? { action: 'stop', afterMs, counts: false }
      : undefined,
};
