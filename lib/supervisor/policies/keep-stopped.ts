import { attemptsOnRun, type Policy } from './policy';

/** Each restart may cost a request to the model, so the tug of war doesn't go on all night. */
export const mostKeptStops = 20;

/** Stops each run that begins, until the user's next prompt begins one. */
export const keepStopped: Policy = {
  id: 'keep-stopped',
  isOrder: true,
  propose(facts) {
    const { actor, run, intent } = facts;
    if (!intent.keepStopped || run.phase !== 'running' || run.wish === 'leave-alone')
      return undefined;
    const { since, prompts } = intent.keepStopped;
    // A prompt that still waits in the queue has not begun this run.
    const isUsers = actor.wasPrompted || prompts > (actor.queuedPrompts ?? 0);
    const wasTried = attemptsOnRun(facts).some((it) => it.wasSent && it.startedAt >= since);
    return isUsers || wasTried ? undefined : { action: 'stop', afterMs: 0, counts: false };
  },
};
