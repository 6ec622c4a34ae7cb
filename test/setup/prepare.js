// Installs whatever the tests and the demo lack. It runs before any package is there.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { appsNode, pinnedAppsDir, privateNodeDir } from './apps-node.js';
import { browsers, findBrowser, isRoot, onPath } from './programs.js';

function giveUp(advice) {
  console.error(advice);
  process.exit(1);
}

function run(command, args, cwd) {
  console.log(`> ${command} ${args.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  if (spawnSync(command, args, { cwd, env, stdio: 'inherit' }).status !== 0) {
    giveUp(`${command} failed; see above.`);
  }
}

function installPackages(folder) {
  const lockfile = createHash('sha256').update(readFileSync(join(folder, 'package-lock.json')));
  const wanted = lockfile.digest('hex');
  const stamp = join(folder, 'node_modules/.lockfile-hash');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  run('npm', ['ci', '--ignore-scripts', '--include=dev', '--loglevel=error'], folder);
  writeFileSync(stamp, wanted);
}

function installNode() {
  if (appsNode()) return;
  const conda = ['micromamba', 'mamba', 'conda'].find(onPath);
  if (!conda) giveUp('The real apps need Node 22.19 or newer: install that, or micromamba.');
  const channel = ['--override-channels', '-c', 'conda-forge'];
  run(conda, ['create', '-y', '-q', '-p', privateNodeDir, ...channel, 'nodejs=24']);
}

function installPrograms(needsOnlyOneBrowser) {
  let missing = Object.keys(browsers).filter((name) => !findBrowser(name));
  if (needsOnlyOneBrowser) missing = missing.length === 2 ? ['chromium'] : [];
  const tools = Object.entries({ ps: 'procps', git: 'git', openssl: 'openssl', unzip: 'unzip' });
  const packages = [
    ...missing.map((name) => browsers[name].debianPackage),
    ...tools.filter(([tool]) => !onPath(tool)).map(([, debianPackage]) => debianPackage),
  ];
  if (packages.length === 0) return;
  if (!isRoot || !onPath('apt-get')) {
    const settings = missing.map((name) => `, or set ${browsers[name].setting}`).join('');
    giveUp(
      `Install ${packages.join(' and ')} (on Debian: sudo apt install ${packages.join(' ')})${settings}.`,
    );
  }
  run('apt-get', ['update', '-qq']);
  run('apt-get', ['install', '-y', '-qq', ...packages]);
}

if (process.platform === 'win32') {
  giveUp(
    'The real apps need Linux or macOS, so run this in WSL. Here, after npm ci, these work: ' +
      'npm run build, zip, lint, types, test:unit and test:integration.',
  );
}
installPrograms(process.argv.includes('--one-browser'));
installNode();
installPackages(fileURLToPath(new URL('../../', import.meta.url)));
if (!process.argv.includes('--no-apps')) installPackages(pinnedAppsDir);
