import { existsSync, readFileSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import {
  composerIsFree,
  draft,
  hungScript,
  pageShows,
  password,
  pressNativeStop,
  rescue,
  send,
  type,
} from '../../rig/pi-web/page.ts';
import { companionSource, startPiWeb } from '../../rig/pi-web/server.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
let pi;
afterEach(() => pi.close());

describe('with no companion on the server', () => {
  test('an ignored Stop ends in Install and stop, and nothing is lost', async () => {
    pi = await startPiWeb();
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
    await (await tab.find('summary')).click();
    expect(await tab.text()).toContain('registerCommand');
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

    expect(readFileSync(pi.companionFile, 'utf8')).toBe(readFileSync(companionSource, 'utf8'));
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

  test('the rescue works behind a password, with the page out of connections', async () => {
    pi = await startPiWeb({ password });
    const id = await pi.run('migrate', { calls: [hungScript] });
    const tab = await browser.open(`${pi.origin}/login`);
    await (await tab.page.waitForSelector('input[type=password]')).type(`${password}\n`);
    await tab.page.waitForSelector('input[type=password]', { hidden: true });
    await tab.go(pi.url(id));
    await tab.reaches('working');

    for (let press = 0; press < 8; press++) await pressNativeStop(tab);
    const pageCanAsk = () =>
      tab.page.evaluate(() =>
        fetch('/api/home', { signal: AbortSignal.timeout(1000) }).then(
          () => true,
          () => false,
        ),
      );
    await expect.poll(pageCanAsk).toBe(false);

    await rescue(tab);
    await send(tab, 'and now?');
    await pageShows(tab, 'Answered: and now?');
  });

  test('declining installs nothing, and says when pi-web lets go by itself', async () => {
    pi = await startPiWeb();
    const id = await pi.run('hook', { calls: [['bash', { command: 'hang before call' }]] });
    const tab = await browser.open(pi.url(id));
    await tab.press('Force stop');
    await expect.poll(() => tab.button('Install and stop')).toBeDefined();
    // A page's script can't give the user's consent.
    await (await tab.button('Install and stop')).evaluate((button) => button.click());
    await tab.press('Not now');
    await expect.poll(() => tab.text()).toMatch(/drops the session at about \d/);
    expect(await tab.state()).toBe('stuck');
    expect(await tab.button('Install and stop')).toBeUndefined();
    expect(await readdir(pi.home)).not.toContainEqual(expect.stringContaining('pi-cwd'));
    expect(existsSync(pi.companionFile)).toBe(false);

    await rescue(tab);
    expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  });
});
