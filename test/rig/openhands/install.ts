import { mkdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isRoot, onPath } from '../../setup/programs.js';
import { Missing, pythonApp, releaseOf, requirement, run } from '../python.ts';

const [canvasVersion, serverVersion] = ['1.20.0', '1.49.1'].map(releaseOf);

/** The agent server, and beside it Canvas with only what its static server needs. */
export async function install() {
  if (!onPath('tmux') && isRoot && onPath('apt-get')) {
    await run('apt-get', ['update', '-qq']);
    await run('apt-get', ['install', '-y', '-qq', 'tmux']);
  }
  if (!onPath('tmux'))
    throw new Missing('OpenHands needs tmux (on Debian: sudo apt install tmux).');
  const folder = await pythonApp(`openhands-${canvasVersion}`, async (pip, folder) => {
    const parts = ['agent-server', 'sdk', 'tools', 'workspace'];
    await pip(
      ...parts.map((it) => requirement(`openhands-${it}`, serverVersion)),
      // This limit goes with the pinned server.
      ...(serverVersion === 'latest' ? [] : ['agent-client-protocol<0.11']),
    );

    const web = join(folder, 'web');
    await mkdir(web);
    await run('npm', [
      'install',
      '--ignore-scripts',
      '--prefix',
      web,
      'sirv@3.0.2',
      'httpxy@0.5.3',
    ]);
    const spec = `@openhands/agent-canvas@${canvasVersion}`;
    const packed = await run('npm', ['pack', '--silent', '--pack-destination', web, spec]);
    await run('tar', ['-xzf', join(web, packed.trim()), '-C', web]);
    await rm(join(web, packed.trim()));
  });
  return { bin: join(folder, 'bin'), canvas: await realpath(join(folder, 'web/package')) };
}
