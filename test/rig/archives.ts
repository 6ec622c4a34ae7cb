import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';

const { name, version } = JSON.parse(readFileSync('package.json'));

/** Unpacks one of `npm run zip`'s archives outside the checkout, for the length of a test. */
export function unpack(kind) {
  const folder = mkdtempSync(join(tmpdir(), 'unstick-archive-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  execFileSync('unzip', ['-q', `.output/${name}-${version}-${kind}.zip`, '-d', folder]);
  return folder;
}

// Vitest's NODE_ENV would make it a build for development.
const { NODE_ENV: _mode, ...env } = process.env;
export const run = (command, args, cwd) => promisify(execFile)(command, args, { cwd, env });

export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(
    paths.map((path) => [relative(folder, path), readFileSync(path, 'latin1')]),
  );
}
