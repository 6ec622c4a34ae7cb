// Runs the main scenes on the newest release of each app. Its arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pinnedAppsDir } from './apps-node.js';

const folder = fileURLToPath(new URL('../../.output/latest-apps/', import.meta.url));
const manifestIn = (dir) => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));

/** An alias stands for one particular release, unless it is called the newest. */
function unpin([name, pin]) {
  if (!pin.startsWith('npm:')) return [name, 'latest'];
  return [name, name.endsWith('-newest') ? pin.replace(/@[^@]+$/, '@latest') : pin];
}

function run(command, args, options) {
  const { status } = spawnSync(command, args, { stdio: 'inherit', ...options });
  return status ?? 1;
}

function install({ dependencies, optionalDependencies }) {
  const unpinned = (pins) => Object.fromEntries(Object.entries(pins).map(unpin));
  const manifest = {
    private: true,
    dependencies: unpinned(dependencies),
    optionalDependencies: unpinned(optionalDependencies),
  };
  // npm would keep whatever an earlier run has installed.
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
  return run('npm', ['install', '--ignore-scripts', '--loglevel=error'], { cwd: folder });
}

function printVersions({ dependencies, optionalDependencies }) {
  const rows = Object.entries({ ...dependencies, ...optionalDependencies })
    .map(([name, pin]) => ({ name, pin, dir: join(folder, 'node_modules', name) }))
    .filter(({ dir }) => existsSync(dir))
    .map(({ name, pin, dir }) => [
      name,
      { pinned: pin.split('@').at(-1), installed: manifestIn(dir).version },
    ]);
  console.table(Object.fromEntries(rows));
}

/** The Python apps install themselves, when a test first starts them. */
function printPythonVersions() {
  const root = join(folder, '.python');
  const paths = existsSync(root) ? readdirSync(root, { recursive: true }) : [];
  // By name, since `lib64` links to `lib`.
  for (const path of new Set(paths.map((it) => basename(it)))) {
    const [, name, version] =
      /(open_webui|openhands_agent_server)-(.+)\.dist-info$/.exec(path) ?? [];
    if (name) console.log(name, version);
  }
  const canvas = join(root, 'openhands-latest/web/package');
  if (existsSync(canvas)) console.log('agent-canvas', manifestIn(canvas).version);
}

const pinned = manifestIn(pinnedAppsDir);
if (install(pinned) !== 0) {
  console.error('The newest releases could not be installed; see above.');
  process.exit(1);
}
const chosen = process.argv.slice(2);
const mainScenes = ['--project', 'chromium', '--project', 'firefox'];
// These have no main scene, since `npm test` needs no Python.
const pythonScenes = ['--project', 'chromium', 'test/browser/open-webui', 'test/browser/openhands'];
const env = { ...process.env, APPS_DIR: folder };
const statuses = (chosen.length > 0 ? [chosen] : [mainScenes, pythonScenes]).map((scenes) =>
  run('npx', ['vitest', 'run', '--mode', 'short', ...scenes], { env }),
);
process.exitCode = Math.max(...statuses);
printVersions(pinned);
printPythonVersions();
