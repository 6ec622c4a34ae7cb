import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { borrowApp } from '../../rig/borrow.ts';
import {
  draft,
  hungScript,
  pageShows,
  password,
  pressNativeStop,
  rescue,
  send,
  type,
} from '../../rig/pi-web/page.ts';
import { useApp, useBrowser } from '../../rig/suite.ts';

const pi = useApp('pi-web');
const browser = useBrowser();

describe('with no companion on the server', () => {
  test('the rescue works behind a password, with the page out of connections', async () => {
    const pi = await borrowApp('pi-web', { password });
    onTestFinished(pi.close);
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
    const id = await pi.run('hook', { calls: [['bash', { command: 'hang before call' }]] });
    const tab = await browser.open(pi.url(id));
    await tab.press('Force stop');
    await expect.poll(() => tab.button('Install and stop')).toBeDefined();
    // A page's script can't give the user's consent.
    await (await tab.button('Install and stop')).evaluate((button) => button.click());
    await tab.press('Not now');
    await expect.poll(() => tab.text()).toMatch(/drops the session by about \d/);
    expect(await tab.state()).toBe('stuck');
    expect(await tab.button('Install and stop')).toBeUndefined();
    expect(await readdir(pi.home)).not.toContainEqual(expect.stringContaining('pi-cwd'));
    expect(existsSync(pi.companionFile)).toBe(false);

    await rescue(tab);
    expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  });
});

test('with no companion, Repair asks to install it, and then offers a reload', async () => {
  const id = await pi.run('restart', { calls: [['never_returns', {}]] });
  await pi.kill();
  await pi.start();
  const tab = await browser.open(pi.url(id));
  await tab.reaches('interrupted');
  await tab.press('Repair');
  await expect.poll(() => tab.button('Install and repair')).toBeDefined();
  expect(existsSync(pi.companionFile)).toBe(false);
  await tab.press('Install and repair');
  await tab.reaches('idle');
  expect(await pi.results(id)).toMatchObject([{ isError: true }]);

  await type(tab, 'my draft');
  await Promise.all([tab.page.waitForNavigation(), tab.press('Reload')]);
  await tab.reaches('idle');
  await expect.poll(() => draft(tab)).toBe('my draft');
  expect(await tab.button('Reload')).toBeUndefined();
});
