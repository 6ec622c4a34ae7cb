import { intercept, type Live } from './pi-web.ts';

/** An extension that starts a run this soon after a Stop is undoing that Stop. */
const afterStopMs = 15_000;

/** Keeps extensions from starting a session that the user has stopped. It outlives an unloading. */
export class Restarts {
  /** By session. */
  private readonly holds = new Map<string, { until: number; refusedAt?: number }>();
  private readonly prompted = new Set<string>();

  noteStop(id: string) {
    this.prompted.delete(id);
    const until = Math.max(this.holds.get(id)?.until ?? 0, Date.now() + afterStopMs);
    this.holds.set(id, { until });
  }

  /** Until the user's next prompt. */
  hold(id: string) {
    this.holds.set(id, { until: Number.POSITIVE_INFINITY });
  }

  release(id: string) {
    this.holds.delete(id);
  }

  refusedAt(id: string) {
    return this.holds.get(id)?.refusedAt;
  }

  wasPrompted(id: string) {
    return this.prompted.has(id);
  }

  watch(id: string, live: Live, onStop: () => void, lifetime: AbortSignal) {
    const refuses = () => {
      const hold = this.holds.get(id);
      const isHeld = hold !== undefined && Date.now() < hold.until;
      if (isHeld) hold.refusedAt = Date.now();
      else if (!live.inner.isStreaming) this.prompted.delete(id);
      return isHeld;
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
        this.release(id);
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
