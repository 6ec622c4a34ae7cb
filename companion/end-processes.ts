import timers from 'node:timers/promises';
import type { Process } from './process-table.ts';

const termWaitMs = 1500;
const killWaitMs = 1000;
const lookGapMs = 60;

function sendSignal({ pid }: Process, signal: NodeJS.Signals) {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended, or is another user's. The next look tells which.
  }
}

/**
 * TERM, a short wait, KILL, then a check. The first TERM goes out before this returns. Each signal
 * follows a fresh `list`, so that none can hit a reused pid. `choose` may find newcomers each time.
 */
export async function endProcesses(
  list: () => Process[],
  choose: (table: Process[]) => Process[],
  expectsMore = () => false,
) {
  const startedAt = Date.now();
  const seen = new Set<string>();
  let hasKilled = false;
  for (;;) {
    const table = list();
    const alive = [...new Set([...table.filter(({ key }) => seen.has(key)), ...choose(table)])];
    const waitedMs = Date.now() - startedAt;
    const isOver = alive.length === 0 && !expectsMore();
    // However late this look is, none is given up on that has had no KILL.
    if (isOver || (waitedMs > termWaitMs + killWaitMs && hasKilled)) {
      return { ended: seen.size - alive.filter(({ key }) => seen.has(key)).length, left: alive };
    }
    hasKilled = waitedMs > termWaitMs;
    for (const one of alive) {
      if (hasKilled) sendSignal(one, 'SIGKILL');
      else if (!seen.has(one.key)) sendSignal(one, 'SIGTERM');
      seen.add(one.key);
    }
    await timers.setTimeout(lookGapMs);
  }
}
