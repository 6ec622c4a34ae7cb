import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { setPageTheme, violations } from '../../rig/accessibility.ts';
import { borrowApp } from '../../rig/borrow.ts';
import { bash, draft, neverReturns } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, browser, watch, setSite } = usePiWeb({ companion: true });
const toolbarCount = (tab) => tab.page.evaluate(() => chrome.action.getBadgeText({}));
const row = (id) => `[data-session="${id}"]`;

test('with nothing running, it says what to do', async () => {
  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.text()).toContain('Open your agent app');
  expect(await toolbarCount(popup)).toBe('');
});

test('it lists two servers, worst first, and stops sessions that no tab shows', async () => {
  const other = await borrowApp('pi-web');
  onTestFinished(other.close);
  await browser.setSettings({ tools: { never_returns: { stuckS: 1 } } });
  const hung = await other.run('Hangs <b>elsewhere</b>', neverReturns);
  const asking = await pi.run('Asks first', { calls: [['asks_first', {}]] });
  await (await browser.open(other.url(hung))).reaches('stuck');
  const { id: busy } = await watch('Prints on', bash('while sleep 1; do date; done'));
  await browser.closeTabs();

  const popup = await browser.openPage('popup');
  await expect
    .poll(() => popup.rows())
    .toEqual([
      { session: hung, state: 'stuck' },
      { session: asking, state: 'needs-you' },
      { session: busy, state: 'working' },
    ]);
  expect(await popup.text()).toMatch(
    /Hangs <b>elsewhere<\/b>\s+shop\s[^\n]*\s*Stuck\s*never_returns · .*\d:\d\d/,
  );
  expect(await popup.text()).toMatch(/Asks\s*Deploy to production\?/);
  expect(await toolbarCount(popup)).toBe('2');

  await popup.press('Force stop', row(hung));
  await expect.poll(() => popup.button('Install and stop')).toBeDefined();
  for (const theme of ['light', 'dark']) {
    await setPageTheme(popup, theme);
    expect(await violations(popup)).toEqual([]);
  }
  expect(existsSync(other.companionFile)).toBe(false);
  await popup.press('Install and stop');
  await expect.poll(() => popup.rows()).toContainEqual({ session: hung, state: 'idle' });
  expect(await other.results(hung)).toMatchObject([{ isError: true }]);
  expect(await toolbarCount(popup)).toBe('1');
  expect(await pi.isRunning(busy)).toBe(true);
});

test('Go to opens a session, with the prompts that its stop took off the queue', async () => {
  await setSite({});
  const { id, tab } = await watch('Has a queue', neverReturns);
  await pi.command(id, { type: 'follow_up', message: 'for later' });
  await tab.close();
  const popup = await browser.openPage('popup');
  await popup.press('Force stop', row(id));
  await expect.poll(() => popup.text()).toContain('queued prompts will be in the composer');

  await popup.press('Go to', row(id));
  const opened = await browser.tabAt(id);
  await expect.poll(() => draft(opened)).toBe('for later');
});
