import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf, run, unpack } from '../rig/archives.ts';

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
