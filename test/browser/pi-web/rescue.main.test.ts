import { existsSync, readFileSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  composerIsFree,
  draft,
  hungScript,
  pageShows,
  pressNativeStop,
  send,
  type,
} from '../../rig/pi-web/page.ts';
import { companionSource } from '../../rig/pi-web/server.ts';
import { useApp, useBrowser } from '../../rig/suite.ts';

const pi = useApp('pi-web');
const browser = useBrowser();

test('an ignored Stop ends in Install and stop, and nothing is lost', async () => {
  const gate = join(pi.home, 'gate');
  const code = `while [ ! -e ${gate} ]; do sleep 0.1; done; echo neighbour done`;
  const neighbour = await pi.run('neighbour', {
    calls: [['ctx_execute', { language: 'shell', code }]],
  });
  const id = await pi.run('migrate', { calls: [hungScript] });
  const settings = await pi.readSettings();
  const tab = await browser.open(pi.url(id));
  await tab.reaches('working');
  await type(tab, 'my draft');
  await tab.page.evaluate(() => {
    window.wasNotReloaded = true;
  });

  await pressNativeStop(tab);
  await tab.reaches('stuck');
  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toContain('~/.pi/agent/extensions/unstick.ts');
  expect(await tab.text()).not.toContain('registerCommand');
  await tab.expand();
  await expect.poll(() => tab.text()).toContain('registerCommand');
  expect(existsSync(pi.companionFile)).toBe(false);

  await pi.command(id, { type: 'follow_up', message: 'queued meanwhile' });
  await tab.press('Install and stop');
  await tab.reaches('idle');
  await composerIsFree(tab);
  expect(await pi.results(id)).toMatchObject([{ toolName: 'ctx_execute', isError: true }]);
  await expect.poll(() => draft(tab)).toBe('my draft\n\nqueued meanwhile');
  expect(await tab.page.evaluate(() => window.wasNotReloaded)).toBe(true);
  await send(tab, ' goes on');
  await pageShows(tab, 'Answered: my draft');

  expect(await pi.isRunning(neighbour)).toBe(true);
  await writeFile(gate, '');
  await expect
    .poll(async () => JSON.stringify(await pi.results(neighbour)))
    .toContain('neighbour done');
  expect(await pi.results(neighbour)).toMatchObject([{ isError: false }]);

  expect(readFileSync(pi.companionFile, 'utf8')).toBe(companionSource);
  expect(await readdir(pi.project)).toEqual([]);
  expect({ packages: [], ...(await pi.readSettings()) }).toEqual({ packages: [], ...settings });
  expect((await pi.api('/sessions')).sessions).toHaveLength(2);

  // It outlives a restart and the scratch folder, and then the app's own Stop works.
  await rm((await pi.api('/default-cwd', {})).cwd, { recursive: true });
  await pi.kill();
  await pi.start();
  const later = await pi.run('once more', { calls: [['never_returns', {}]] });
  await pi.command(later, { type: 'abort' });
  expect(await pi.results(later)).toMatchObject([{ isError: true }]);
});
