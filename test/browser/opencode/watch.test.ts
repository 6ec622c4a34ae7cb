import { expect, test } from 'vitest';
import {
  appears,
  badgedTab,
  draft,
  goes,
  has,
  runningCard,
  thinkingRow,
  type,
} from '../../rig/opencode/page.ts';
import { calling, hungTool, quotaError } from '../../rig/opencode/scenes.ts';
import { useLossyProxy, useOpenCode } from '../../rig/opencode/suite.ts';

const { app, browser, setLimits } = useOpenCode();
const proxy = useLossyProxy(app);

const tabStates = async (tab) =>
  Object.fromEntries((await tab.badges()).map(({ session, state }) => [session, state]));

test('a retry an hour away is a wait, with its countdown and the reason as text', async () => {
  const id = await app.run('Quota', { ...quotaError, message: 'Quota <b>used up</b>' });
  const tab = await browser.open(app.url(id));
  await tab.reaches('waiting');
  await tab.openCard();
  await expect.poll(() => tab.text()).toMatch(/5\d:\d\d left|1:00:00 left/);
  await expect.poll(() => tab.text()).toContain('Quota <b>used up</b>');
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(await app.status(id)).toBe('idle');
});

test('a model that streams slowly is told from one that has stalled', async () => {
  await setLimits({ slowS: 3, stuckS: 5 });
  const slow = await app.run('Trickle', { dripMs: 500 });
  const stalled = await app.run('Stall', { text: 'Let me', stall: true });
  const tab = await browser.open(app.url(stalled));
  await appears(tab, badgedTab);
  await tab.go(app.url(slow));
  await tab.reaches('working');
  const states = await tab.recordStates();
  await expect.poll(() => tabStates(tab)).toEqual({ [stalled]: 'stuck', [slow]: 'working' });
  expect(new Set(await states())).toEqual(new Set(['working']));
});

/** Ends a run while the page's event stream is dead. */
async function endUnseen(id, selector) {
  const tab = await browser.open(app.url(id, proxy.origin));
  await tab.reaches('working');
  await appears(tab, selector);
  await type(tab, 'my draft');
  await tab.page.evaluate(() => {
    window.wasNotReloaded = true;
  });
  proxy.requests.length = 0;
  proxy.loseStreams();
  await app.abort(id);
  await tab.reaches('idle');
  return tab;
}

const commands = () => proxy.requests.filter((request) => !request.startsWith('GET'));

test('a page that lost its stream and still spins is refreshed, with no abort', async () => {
  const tab = await endUnseen(await app.run('Think', { stall: true }), thinkingRow);
  await goes(tab, thinkingRow);
  expect(await tab.page.evaluate(() => window.wasNotReloaded)).toBe(true);
  expect(await draft(tab)).toBe('my draft');
  expect(commands()).toEqual([]);
});

test('a card that a refresh leaves spinning is offered a reload, which keeps the draft', async () => {
  const tab = await endUnseen((await calling(app, 'Shimmer', hungTool)).id, runningCard);
  await expect.poll(() => tab.text()).toContain('this page still shows it');
  await tab.press('Reload');
  await appears(tab, '[data-kind="tool-error-card"]');
  expect(await has(tab, runningCard)).toBe(false);
  await expect.poll(() => draft(tab)).toBe('my draft');
  expect(commands()).toEqual([]);
});
