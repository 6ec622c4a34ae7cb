import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fakeBrowser } from 'wxt/testing/fake-browser';
import { reloadIfOutdated } from '@/lib/storage/reload-once';
import { buildIdOf } from '@/modules/build-id';

vi.mock('webextension-polyfill', () => ({ default: fakeBrowser }));
vi.mock('@/lib/platform/commands', () => ({ sendWithRetry: () => askWorker() }));
const askWorker = vi.hoisted(() => vi.fn());

test('the build id changes with the sources, but not with their place or their line ends', () => {
  const copy = mkdtempSync(join(tmpdir(), 'unstick-sources-'));
  onTestFinished(() => rmSync(copy, { recursive: true }));
  const folders = ['companion', 'components', 'entrypoints', 'lib', 'modules'];
  for (const path of [...folders, 'package.json', 'package-lock.json', 'wxt.config.ts']) {
    cpSync(path, join(copy, path), { recursive: true });
  }
  const file = join(copy, 'entrypoints/background.ts');
  const source = readFileSync(file, 'utf8');
  writeFileSync(file, source.replace(/\r?\n/g, '\r\n'));
  writeFileSync(join(copy, 'lib/.DS_Store'), 'Left by Finder');
  expect(buildIdOf(copy)).toBe(buildIdOf('.'));
  writeFileSync(file, `${source};`);
  expect(buildIdOf(copy)).not.toBe(buildIdOf('.'));
});

test.each([
  ['the installed build', async () => 'new', 0],
  ['an older build', async () => 'old', 1],
  ['too old to answer', () => Promise.reject(new Error('No response')), 1],
])('a worker that is %s, and stays so, is reloaded at most once', async (_, answer, reloads) => {
  fakeBrowser.reset();
  askWorker.mockImplementation(answer);
  const reload = vi.fn();
  Object.assign(fakeBrowser.runtime, { reload, getManifest: () => ({ version_name: 'new' }) });
  await Promise.all([reloadIfOutdated(), reloadIfOutdated()]);
  await reloadIfOutdated();
  expect(reload).toHaveBeenCalledTimes(reloads);
});
