import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { until } from '../until.ts';

/** With its start time, so that a reused pid is not taken for it. Empty once it has ended. */
function identify(pid) {
  try {
    const line = execFileSync('ps', ['-o', 'state=,lstart=', '-p', pid], { encoding: 'utf8' });
    return line.startsWith('Z') ? '' : line.slice(1);
  } catch {
    return '';
  }
}

/**
 * A process that a scripted call starts. `command` writes its pid to a file, and then runs `then`
 * in its place: by default a `sleep` that no other has, its `name`. If it outlives the test, it is ended.
 */
export function marked(pi, then) {
  const name = `sleep 3600.${randomInt(1e6)}`;
  const file = join(pi.home, `pid-${crypto.randomUUID()}`);
  let [pid, identity] = ['', ''];
  const isAlive = () => identity !== '' && identify(pid) === identity;
  onTestFinished(() => void (isAlive() && process.kill(Number(pid), 'SIGKILL')));
  return {
    command: `sh -c 'echo $$ > ${file}; ${then ?? `exec ${name}`}'`,
    name,
    file,
    isAlive,
    begins: () =>
      until('the process begins', () => {
        pid = readFileSync(file, 'utf8').trim();
        identity = pid && identify(pid);
        return identity;
      }),
  };
}

export const inContextMode = (code) => ({ calls: [['ctx_execute', { language: 'shell', code }]] });
export const spins = 'while :; do :; done';
export const ignoresTerm = 'trap "" TERM; while :; do sleep 1; done';

/** As `setsid` does, which macOS lacks. */
export const inOwnSession = (command) => `perl -MPOSIX -e 'setsid; exec @ARGV' ${command}`;
/** It leaves both its group and its parent. */
export const detached = (command) => `(${inOwnSession(command)} >/dev/null 2>&1 &)`;
