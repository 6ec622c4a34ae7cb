import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';

/** With its start time, a process can't be mistaken for a later one that has its id. */
const processes = (...moreColumns) =>
  execFileSync('ps', ['-Aww', '-o', ['pid=', 'ppid=', 'lstart=', ...moreColumns].join()], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  })
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      key: `${pid} ${words.slice(0, 5)}`,
      more: words.slice(5).join(' '),
    }));

const below = (table, pid) =>
  table
    .filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...below(table, child.pid)]);

function killTrees(table, roots) {
  for (const pid of roots.flatMap((root) => [root, ...below(table, root).map(({ pid }) => pid)])) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

const isAlive = (child) => child?.exitCode === null && child.signalCode === null;

/** By server process, all that was seen below it. A script whose parent ends leaves the tree. */
const offspring = new Map();
setInterval(() => {
  const living = [...offspring].filter(([child]) => isAlive(child));
  const table = living.length > 0 && processes();
  for (const [child, keys] of living) for (const { key } of below(table, child.pid)) keys.add(key);
}, 1000).unref();

function killAllOf(child) {
  const table = processes();
  const strays = table.filter(({ key }) => offspring.get(child)?.has(key)).map(({ pid }) => pid);
  killTrees(table, isAlive(child) ? [child.pid, ...strays] : strays);
  offspring.delete(child);
}

process.on('exit', () => {
  for (const child of offspring.keys()) killAllOf(child);
});

/** Ends a child and all below it. Tools' shells lead groups of their own, so a group kill misses them. */
export async function endTree(child) {
  const exited = isAlive(child) && once(child, 'exit');
  killAllOf(child);
  await exited;
}

/**
 * Runs a server until `close`, which also removes its `home`, or until this process exits.
 * `ready(child)` resolves once it answers. `start` brings it back after a `kill`.
 */
export async function runServer({ command, args, options, home, ready }) {
  let child;

  async function start() {
    if (isAlive(child)) return;
    child = spawn(command, args, options);
    offspring.set(child, new Set());
    await ready(child);
  }

  async function close() {
    await endTree(child);
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Ends the server's descendants whose command line has this text. */
  function endBelow(text) {
    const table = processes('command=');
    const found = below(table, child.pid).filter(({ more }) => more.includes(text));
    killTrees(
      table,
      found.map(({ pid }) => pid),
    );
  }

  await start().catch(async (error) => {
    await close();
    throw error;
  });
  return { start, kill: () => endTree(child), endBelow, close };
}
