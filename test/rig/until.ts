import { setTimeout as delay } from 'node:timers/promises';

/** Resolves with the first truthy value of `probe`. A probe that throws has not come true yet. */
export async function until(what, probe, { timeoutMs = 30_000, everyMs = 25 } = {}) {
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
