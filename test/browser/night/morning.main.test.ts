import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { morningOptions, playMorning } from '../../rig/morning.ts';
import { draft, type } from '../../rig/pi-web/page.ts';
import { says } from '../../rig/setbacks.ts';
import { useApp, useBrowser } from '../../rig/suite.ts';

const [pi, browser] = [useApp('pi-web', morningOptions), useBrowser()];
const row = (id) => `[data-session="${id}"]`;

test('the morning fits in the popup, and can be dealt with from there', async () => {
  const { popup, ids } = await playMorning(browser, pi);
  const listed = async () => (await popup.rows()).map(({ session }) => session);
  expect(await popup.text()).toMatch(/^3 finished, 1 rescued, 2 need you · \$4\.\d\d/);
  expect(
    await popup.page.$eval('[data-state=finished]', ({ dataset }) => ({ ...dataset })),
  ).toMatchObject({ session: ids.question, reason: 'asked' });
  expect(await popup.page.$eval('main', (it) => it.scrollHeight - it.clientHeight)).toBe(0);
  expect(await popup.page.evaluate(() => chrome.action.getBadgeText({}))).toBe('2');
  expect(await violationsInBothThemes(popup)).toEqual([]);

  await popup.openRow(ids.asks);
  await says(popup, /Deploy to production\?\s+This is live\./);
  await (await popup.button('Allow once')).click({ count: 2 });
  await expect
    .poll(async () => JSON.stringify(await pi.results(ids.asks)))
    .toContain('confirmed: true');
  await popup.page.mouse.move(399, 1);
  await popup.openRow(ids.rescued);
  await says(popup, 'A call hung, so Unstick skipped the call.');

  // Go to takes over a tab of the app, unless that holds a draft.
  await popup.press('Go to', row(ids.done));
  const tab = await browser.tabAt(ids.done);
  await tab.reaches('idle');
  // Until its composer is drawn, a tab may hold a draft.
  await expect.poll(() => draft(tab)).toBe('');
  await popup.page.bringToFront();
  await expect.poll(listed).not.toContain(ids.done);
  await popup.press('Go to', row(ids.question));
  await expect.poll(() => tab.page.url()).toContain(ids.question);
  await tab.reaches('idle');
  await type(tab, 'Pin them');
  await popup.page.bringToFront();
  await popup.press('Go to', row(ids.rescued));
  await browser.tabAt(ids.rescued);
  expect([tab.page.url(), await draft(tab)]).toEqual([pi.url(ids.question), 'Pin them']);
});
