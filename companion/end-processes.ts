import timers from 'node:timers/promises';
import type { Process } from './process-table.ts';
import { ancestorsOf, withOffspring } from './process-tree.ts';

const killWaitMs = 1000;

interface EndOptions {
  list(): Process[];
  /** Asked at each look, so it may find newcomers. */
  choose(table: Process[]): Process[];
  /** Between TERM and KILL. */
  graceMs: number;
  expectsMore?(): boolean;
}

function sendSignal({ pid }: Process, signal: NodeJS.Signals) {
  try {
    process.kill(pid, signal);
  } catch {
    // It has just ended, or is another user's. The next look tells which.
  }
}

/** A shell that outlived its child, even for a moment, would run its next command. */
const parentsFirst = (processes: Process[]) =>
  processes
    .map((one) => ({ one, depth: ancestorsOf(one, processes).length }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ one }) => one);

/**
 * Suspends them, and looks again. Otherwise a child that began after the last look would lose its
 * parent to the KILL, and live on.
 */
function freeze(processes: Process[], list: EndOptions['list']) {
  for (const one of parentsFirst(processes)) sendSignal(one, 'SIGSTOP');
  const table = list();
  const frozen = table.filter(({ key }) => processes.some((one) => one.key === key));
  return withOffspring(frozen, table);
}

/**
 * TERM, a wait, KILL, then a check. Resolves with those that still live. The first TERM goes out
 * before this returns. Each signal follows a fresh `list`, so that none can hit a reused pid.
 */
export async function endProcesses({ list, choose, graceMs, expectsMore }: EndOptions) {
  const signalled = new Set<string>();
  let startedAt: number | undefined;
  let killedAt: number | undefined;
  for (;;) {
    const table = list();
    const chosen = choose(table);
    const alive = table.filter((one) => signalled.has(one.key) || chosen.includes(one));
    if (alive.length === 0 && !expectsMore?.()) return alive;
    if (killedAt !== undefined && Date.now() - killedAt > killWaitMs) return alive;

    startedAt ??= Date.now();
    const waitedMs = Date.now() - startedAt;
    if (waitedMs > graceMs) killedAt ??= Date.now();
    const targets = killedAt
      ? freeze(withOffspring(alive, table), list)
      : alive.filter(({ key }) => !signalled.has(key));
    for (const one of parentsFirst(targets)) {
      sendSignal(one, killedAt ? 'SIGKILL' : 'SIGTERM');
      signalled.add(one.key);
    }
    // Each look holds up the server, so a long wait gets fewer.
    await timers.setTimeout(Math.max(60, waitedMs / 20));
  }
}
