import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { appsDir, pinnedAppsDir } from '../setup/apps-node.js';
import { onPath } from '../setup/programs.js';

const root = join(appsDir, '.python');
const tools = join(pinnedAppsDir, '.python/tools');

/** The pinned release, except in the folder of `npm run test:latest`. */
export const releaseOf = (pin) => (appsDir === pinnedAppsDir ? pin : 'latest');

/** A package at a release, as pip writes it. */
export const requirement = (name, release) => (release === 'latest' ? name : `${name}==${release}`);

/** Something that the user has to install. Its message is one line that says what. */
export class Missing extends Error {}

/** Such an app has an `install.ts`, and is left to `npm run test:all`. */
export const needsPython = (app) => existsSync(new URL(`${app}/install.ts`, import.meta.url));

export const run = async (command, args) =>
  (await promisify(execFile)(command, args, { maxBuffer: 2 ** 26 })).stdout;

/** uv, and the Python that it is to use. An installed uv finds or fetches one itself. */
async function findUv() {
  const own = { uv: join(tools, 'bin/uv'), python: join(tools, 'bin/python') };
  if (existsSync(own.uv)) return own;
  const conda = ['micromamba', 'mamba', 'conda'].find(onPath);
  if (!conda && onPath('uv')) return { uv: 'uv', python: '3.12' };
  if (!conda) throw new Missing('This app needs Python 3.12: install uv, or micromamba.');
  const channel = ['--override-channels', '-c', 'conda-forge'];
  await run(conda, ['create', '-y', '-q', '-p', tools, ...channel, 'python=3.12', 'uv']);
  return own;
}

let installing = Promise.resolve();

/** The folder of a virtual environment. The first time, `install(pip, folder)` fills it. */
export function pythonApp(name, install) {
  // One at a time, since two test files may ask at once.
  installing = installing.catch(() => {}).then(() => ensureApp(name, install));
  return installing;
}

async function ensureApp(name, install) {
  const folder = join(root, name);
  const stamp = join(folder, '.installed');
  if (existsSync(stamp)) return folder;
  const { uv, python } = await findUv();
  console.log(`Installing ${name}, about 600 MB.`);
  await rm(folder, { recursive: true, force: true });
  await run(uv, ['venv', '-q', '--python', python, folder]);
  const pip = (...args) =>
    run(uv, ['pip', 'install', '-q', '--compile-bytecode', '--python', folder, ...args]);
  await install(pip, folder);
  await writeFile(stamp, '');
  return folder;
}
