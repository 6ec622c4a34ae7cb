import timers from 'node:timers/promises';
import { intercept, type Live } from './pi-web.ts';

/** pi-web's page opens its stream again after a second. */
const longestWaitMs = 3000;

/**
 * A settle closes the page's stream, which frees a connection for any prompt that the browser was
 * holding. That prompt waits for the stream to be back, or its run would start unseen.
 */
export class Reconnects {
  /** By session. */
  private readonly awaited = new Map<string, { back: Promise<unknown>; resolve(): void }>();

  expect(id: string) {
    const { promise, resolve } = Promise.withResolvers<void>();
    const back = Promise.race([promise, timers.setTimeout(longestWaitMs)]);
    this.awaited.set(id, { back, resolve });
    void back.then(() => this.awaited.delete(id));
  }

  watch(id: string, live: Live, lifetime: AbortSignal) {
    intercept(live, 'onEvent', lifetime, (onEvent) => (listener) => {
      this.awaited.get(id)?.resolve();
      return onEvent(listener);
    });
    intercept(live, 'send', lifetime, (send) => (command) => {
      // Only a prompt that was typed during a run can have been held.
      const back = command.streamingBehavior && this.awaited.get(id)?.back;
      return back ? back.then(() => send(command)) : send(command);
    });
  }
}
