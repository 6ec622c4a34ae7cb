import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, neverReturns, pressNativeStop, type } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { until } from '../../rig/until.ts';
import { boxOfButton, doubleClick, focused, hitAt, middleOf, pressByKey } from './support.ts';

const { pi, proxy, watch, setSite } = usePiWeb({ companion: true });
const reasons = ({ page }) =>
  page.$$eval('unstick-overlay, unstick-badge', (all) => [
    ...new Set(all.map(({ dataset }) => dataset.reason ?? 'none')),
  ]);

test('a double click on Keep waiting moves no button and skips nothing', async () => {
  await setSite({ slowS: 1 });
  const { id, tab } = await watch('patient', bash('sleep 3600'));
  await tab.reaches('slow');
  const others = async () => [
    await boxOfButton(tab, 'Skip call'),
    await boxOfButton(tab, 'Force stop'),
  ];
  const before = await others();
  await tab.page.mouse.click(...middleOf(await boxOfButton(tab, 'Keep waiting')), { count: 2 });
  await tab.reaches('waiting');
  expect(await others()).toEqual(before);
  expect(proxy.commands()).toEqual([]);
  expect(await pi.isRunning(id)).toBe(true);
});

test("a double click on a menu's row does not reach Force stop under it", async () => {
  await writeFile(join(pi.project, 'orders.sql'), '');
  const { id, tab } = await watch('picking', neverReturns);
  const spot = middleOf(await boxOfButton(tab, 'Force stop'));
  const rowAtSpot = (...point) => document.elementFromPoint(...point).closest('button')?.innerText;
  await until('the machine is quick enough for a double click', async () => {
    await type(tab, ' @orders');
    await expect.poll(() => tab.page.evaluate(rowAtSpot, ...spot)).toContain('orders.sql');
    return doubleClick(tab, spot, async () => (await hitAt(tab, spot)) === 'Force stop');
  });

  // Once the worker has answered something later, it would have had a stop too.
  await setSite({ slowS: 1 });
  await tab.reaches('slow');
  expect(proxy.commands()).toEqual([]);
  await tab.page.bringToFront();
  await tab.press('Force stop');
  await expect.poll(() => pi.isRunning(id)).toBe(false);
});

test('when a call ends, no other Skip call slides under the pointer', async () => {
  const gate = join(pi.home, 'gate');
  const calls = [
    ['never_returns', {}],
    ['returns_late', { gate }],
    ['bash', { command: 'sleep 3600' }],
  ];
  const { tab } = await watch('three calls', { calls });
  await tab.openCard();
  const upper = await boxOfButton(tab, 'Skip call: never_returns');
  const spot = middleOf(await boxOfButton(tab, 'Skip call: returns_late'));
  await tab.page.mouse.move(...spot);
  await writeFile(gate, '');
  await expect.poll(() => tab.button('Skip call: returns_late')).toBeUndefined();
  expect(await hitAt(tab, spot)).toBe('overlay');
  expect(await boxOfButton(tab, 'Skip call: never_returns')).toEqual(upper);
});

test('the close button stays under the pointer while the card grows', async () => {
  const gate = join(pi.home, 'gate');
  const { tab } = await watch(
    'growing',
    { calls: [['returns_late', { gate }]] },
    { calls: [...neverReturns.calls, ...bash('sleep 3600').calls] },
  );
  await tab.openCard();
  const card = await tab.find('.card');
  const [close, { height }] = [await boxOfButton(tab, 'Close the card'), await card.boundingBox()];
  await tab.page.mouse.move(...middleOf(close));
  await writeFile(gate, '');
  await expect.poll(() => tab.text()).toMatch(/never_returns\s+0:\d\d/);
  expect((await card.boundingBox()).height).not.toBe(height);
  expect((await boxOfButton(tab, 'Close the card')).y).toBeCloseTo(close.y, 1);
});

test('a running action has its own name, and a Cancel that is not where Force stop was', async () => {
  const { id, tab } = await watch('cancelling', neverReturns);
  await boxOfButton(tab, 'Skip call');
  const stopSpot = middleOf(await boxOfButton(tab, 'Force stop'));
  proxy.setFault((request, _response, forward) => request.method === 'GET' && forward());

  await tab.press('Skip call');
  await tab.reaches('stopping');
  await expect.poll(() => tab.text()).toContain('Skipping call');
  expect(await tab.text()).not.toContain('Stopping');
  expect(await hitAt(tab, stopSpot)).toBe('overlay');
  await tab.press('Cancel');
  await tab.reaches('working');
  await expect.poll(() => tab.text()).toContain('Cancelled.');
  expect(await pi.isRunning(id)).toBe(true);
});

test('the pill names a slow command, and the reason is in the page contract', async () => {
  const { tab } = await watch('reasons', bash('hang before call'));
  expect(await tab.text()).not.toContain('hang before call');
  expect(await reasons(tab)).toEqual(['none']);

  await setSite({ slowS: 1 });
  await tab.page.bringToFront();
  await expect.poll(() => reasons(tab)).toEqual(['quiet']);
  expect(await tab.text()).toMatch(/^Slow\s+bash · [^\n]+\s+hang before call$/m);
  await tab.press('Keep waiting');
  await tab.reaches('waiting');
  expect(await reasons(tab)).toEqual(['none']);
  await pressNativeStop(tab);
  await expect.poll(() => reasons(tab)).toEqual(['stop-ignored']);
});

test('when the pill goes, the focus goes on to the composer', async () => {
  const { tab } = await watch('by key', bash('sleep 3600'));
  await pressByKey(tab, 'Force stop');
  await tab.reaches('idle');
  expect(await focused(tab)).toBe('pill');
  await expect.poll(() => tab.text()).toBe('');
  expect(await focused(tab)).toBe('textarea');
});

test('an offline session says why, keeps Force stop, and says what was sent', async () => {
  const { id, tab } = await watch('offline', bash('sleep 3600'));
  proxy.setFault((request, response, forward) =>
    request.method === 'GET' ? response.writeHead(502).end() : forward(),
  );
  await tab.reaches('offline', { timeoutMs: 60_000 });
  expect(await tab.text()).toContain('HTTP 502');

  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toMatch(/The result is not known\..* Steps sent: .*abort/);
  expect((await tab.text()).match(/HTTP 502/g)).toHaveLength(1);
  expect(await pi.isRunning(id)).toBe(false);

  await tab.press('Dismiss');
  await expect.poll(() => tab.button('Force stop')).toBeUndefined();
  expect(await tab.state()).toBe('offline');
});
