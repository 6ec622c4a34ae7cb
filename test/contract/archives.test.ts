import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { unpack } from '../rig/archives.ts';

// Vitest's NODE_ENV would make it a build for development.
const { NODE_ENV: _mode, ...env } = process.env;
const run = (command, args, cwd) => promisify(execFile)(command, args, { cwd, env });

function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(
    paths.map((path) => [relative(folder, path), readFileSync(path, 'latin1')]),
  );
}

test("Mozilla's linter finds no error in the Firefox archive", async () => {
  const lint = [
    'node_modules/web-ext/bin/web-ext.js',
    'lint',
    '--no-config-discovery',
    '-o',
    'json',
  ];
  const { stdout } = await run(process.execPath, [...lint, '-s', unpack('firefox')]).catch(
    (failed) => failed,
  );
  expect(JSON.parse(stdout).errors).toEqual([]);
});

test('the sources archive builds the very same Firefox extension', {
  timeout: 600_000,
}, async () => {
  const sources = unpack('sources');
  await run('npm', ['ci', '--ignore-scripts'], sources);
  await run('npm', ['run', 'build'], sources);
  const [built, released] = [join(sources, '.output/firefox-mv3'), unpack('firefox')].map(
    contentsOf,
  );
  expect(Object.keys(built).sort()).toEqual(Object.keys(released).sort());
  expect(Object.keys(built).filter((path) => built[path] !== released[path])).toEqual([]);
});

test.each(['chrome', 'firefox'])(
  'the %s archive asks for loopback only, and keeps its scripts small',
  (kind) => {
    const files = contentsOf(unpack(kind));
    const { manifest_version, host_permissions, content_scripts } = JSON.parse(
      files['manifest.json'],
    );
    const loopback = ['*://localhost/*', '*://127.0.0.1/*', '*://[::1]/*'];
    expect([manifest_version, host_permissions]).toEqual([3, loopback]);
    expect(content_scripts).toEqual([{ matches: loopback, js: ['detect.js'] }]);
    expect(files['detect.js'].length).toBeLessThanOrEqual(20_000);
    expect(gzipSync(Buffer.from(files['overlay.js'], 'latin1')).length).toBeLessThanOrEqual(40_000);
  },
);
