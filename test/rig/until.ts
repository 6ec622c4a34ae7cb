import { setTimeout as delay } from 'node:timers/promises';

/** How long the rig waits for anything. The demo has no verdict to give, so it waits longer. */
export const patience = { ms: 30_000 };

/** Resolves with the first truthy value of `probe`. A probe that throws has not come true yet. */
export async function until(what, probe, { timeoutMs = patience.ms, everyMs = 25 } = {}) {
  const deadline = Date.now() + timeoutMs;
  let failure;
  while (Date.now() < deadline) {
    try {
      const value = await probe();
      if (value) return value;
      failure = undefined;
    } catch (error) {
      failure = error;
    }
    await delay(everyMs);
  }
  throw new Error(`Gave up waiting until ${what}`, { cause: failure });
}
