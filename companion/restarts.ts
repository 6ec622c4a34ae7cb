import type { Decisions } from './decisions.ts';
import { intercept, type Live } from './pi-web.ts';

/** An extension that starts a run this soon after a Stop is undoing that Stop. */
const afterStopMs = 15_000;

/** Keeps extensions from starting a session that the user has stopped. It outlives an unloading. */
export class Restarts {
  /** These two are by session. */
  private readonly stoppedAt = new Map<string, number>();
  private readonly refusals = new Map<string, number>();
  private readonly prompted = new Set<string>();
  private readonly decisions: Decisions;

  constructor(decisions: Decisions) {
    this.decisions = decisions;
  }

  noteStop(id: string) {
    this.prompted.delete(id);
    this.refusals.delete(id);
    this.stoppedAt.set(id, Date.now());
  }

  /** Keep stopped lasts until the user's next prompt. Switching it off ends a stop's time too. */
  keepStopped(id: string, isOn: boolean) {
    this.decisions.keepStopped(id, isOn);
    this.stoppedAt.delete(id);
    this.refusals.delete(id);
  }

  refusedAt(id: string) {
    return this.refusals.get(id);
  }

  wasPrompted(id: string) {
    return this.prompted.has(id);
  }

  watch(id: string, live: Live, onStop: () => void, lifetime: AbortSignal) {
    const refuses = () => {
      const isSoon = Date.now() - (this.stoppedAt.get(id) ?? 0) < afterStopMs;
      const isRefused = isSoon || this.decisions.report(id)?.isKeptStopped === true;
      if (isRefused) this.refusals.set(id, Date.now());
      else if (!live.inner.isStreaming) this.prompted.delete(id);
      return isRefused;
    };

    // All that the user does comes this way. An extension's own abort doesn't.
    intercept(live, 'send', lifetime, (send) => (command) => {
      if (command.type === 'abort' && live.isRunning()) {
        this.noteStop(id);
        onStop();
      }
      if (
        /^(prompt|steer|follow_up)$/.test(command.type) &&
        !command.message?.startsWith('/unstick')
      ) {
        this.keepStopped(id, false);
        this.prompted.add(id);
      }
      return send(command);
    });
    intercept(live.inner, 'prompt', lifetime, (prompt) => async (text, options) => {
      if (options?.source !== 'extension' || !refuses()) await prompt(text, options);
    });
    // The message is kept, such as a subagent's result, and the model sees it with the next prompt.
    intercept(
      live.inner,
      'sendCustomMessage',
      lifetime,
      (send) => (message, options) =>
        send(message, options?.triggerTurn && refuses() ? { triggerTurn: false } : options),
    );
  }
}
