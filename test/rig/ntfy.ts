import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pinnedAppsDir } from '../setup/apps-node.js';
import { onPath } from '../setup/programs.js';
import { freePort } from './loopback.ts';
import { runServer } from './process-tree.ts';
import { until } from './until.ts';

function install() {
  const prefix = join(pinnedAppsDir, '.ntfy');
  const command = join(prefix, 'bin/ntfy');
  if (existsSync(command)) return command;
  const conda = ['micromamba', 'mamba', 'conda'].find(onPath);
  if (!conda) throw new Error('The push tests get ntfy from conda-forge: install micromamba.');
  execFileSync(conda, [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    'ntfy',
  ]);
  return command;
}

/** The real ntfy server, on loopback. */
export async function startNtfy() {
  const home = await mkdtemp(join(tmpdir(), 'unstick-'));
  const address = `127.0.0.1:${await freePort()}`;
  const origin = `http://${address}`;
  // Or it would read the machine's own.
  const config = join(home, 'server.yml');
  await writeFile(config, `listen-http: "${address}"\n`);
  const server = await runServer({
    command: install(),
    args: ['serve', '--config', config],
    options: { env: { HOME: home }, stdio: 'ignore' },
    home,
    ready: () => until('ntfy answers', async () => (await fetch(`${origin}/v1/health`)).ok),
  });
  return {
    ...server,
    origin,
    async messages(topic) {
      const lines = await (await fetch(`${origin}/${topic}/json?poll=1`)).text();
      return lines
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line));
    },
  };
}
