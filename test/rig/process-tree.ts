import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';

function descendantsOf(root) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent) =>
    table.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid, ...below(pid)]);
  return below(root);
}

const isAlive = (child) => child?.exitCode === null && child.signalCode === null;

function killTree(child) {
  for (const pid of [child.pid, ...descendantsOf(child.pid)]) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

/** Ends a child and all below it. Tools' shells lead groups of their own, so a group kill misses them. */
export async function endTree(child) {
  if (!isAlive(child)) return;
  const exited = once(child, 'exit');
  killTree(child);
  await exited;
}

/**
 * Runs a server until `close`, which also removes its `home`, or until this process exits.
 * `ready(child)` resolves once it answers. `start` brings it back after a `kill`.
 */
export async function runServer({ command, args, options, home, ready }) {
  let child;
  const onExit = () => isAlive(child) && killTree(child);
  process.on('exit', onExit);

  async function start() {
    if (isAlive(child)) return;
    child = spawn(command, args, options);
    await ready(child);
  }

  async function close() {
    await endTree(child);
    process.off('exit', onExit);
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }

  await start().catch(async (error) => {
    await close();
    throw error;
  });
  return { start, kill: () => endTree(child), close };
}
