import { availableParallelism } from 'node:os';

/** It waits longer than Unstick does, so that a busy machine is not taken for a starved server. */
export function canBeRead(app) {
  const url = `${app.origin}/api/conversations/search?status=running`;
  return app.route({ url }, AbortSignal.timeout(8000)).then(
    () => true,
    () => false,
  );
}

/** During a call. Python's pool has four threads more than there are cores, and at most 32. */
export async function reloadUntilExhausted(app, tab) {
  const most = 2 * Math.min(32, availableParallelism() + 4);
  for (let loads = 0; await canBeRead(app); loads++) {
    if (loads > most) throw new Error(`${loads} page loads have not used up the threads`);
    await tab.page.reload();
    await tab.page.waitForNetworkIdle({ idleTime: 1000, timeout: 6000 }).catch(() => {});
  }
  await tab.page.reload();
}
