import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, draft, neverReturns, type } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { until } from '../../rig/until.ts';
import { boxOfButton, hitAt, middleOf } from './support.ts';

const { pi, watch, setSite } = usePiWeb({ companion: true });

/** Clicks without moving, as soon as `name` lies under the pointer. Says whether it got the click. */
async function clickOnArrival(tab, spot, name) {
  const clicks = await tab.page.evaluateHandle(() => {
    const seen = [];
    document.querySelector('unstick-overlay').addEventListener('click', () => seen.push(1));
    return seen;
  });
  await until(`${name} arrives`, async () => (await hitAt(tab, spot)).startsWith(name), {
    everyMs: 5,
  });
  await tab.page.mouse.down();
  await tab.page.mouse.up();
  return clicks.evaluate(({ length }) => length > 0);
}

test('a click meant for the pill does not hit a Skip call that has just appeared', async () => {
  const gate = join(pi.home, 'thinking');
  const { id, tab } = await watch(
    'aiming at the pill',
    { calls: [['returns_late', { gate }]] },
    neverReturns,
  );
  const spot = middleOf(await boxOfButton(tab, 'Skip call'));
  await writeFile(gate, '');
  await until('the next call begins', async () => !(await tab.button('Skip call')));
  await tab.page.mouse.move(...spot);
  expect(await hitAt(tab, spot)).toMatch(/^(Working|overlay)/);
  expect(await clickOnArrival(tab, spot, 'Skip call')).toBe(false);

  await tab.press('Skip call');
  await expect.poll(() => pi.results(id)).toHaveLength(2);
});

test('a long press on Force stop does not hit a run that begins meanwhile', async () => {
  const gate = join(pi.home, 'first run');
  const { id, tab } = await watch('holding', { calls: [['returns_late', { gate }]] });
  pi.model.script('The next run', neverReturns);
  await pi.command(id, { type: 'follow_up', message: 'The next run' });
  await boxOfButton(tab, 'Skip call');
  const aim = async () => tab.page.mouse.move(...middleOf(await boxOfButton(tab, 'Force stop')));
  await aim();
  await tab.page.mouse.down();
  await writeFile(gate, '');
  await until('the first call ends', async () => !(await tab.button('Skip call')));
  await until("the next run's call is shown", () => tab.button('Skip call'));
  // The app's composer has shrunk by the prompt that was queued.
  await aim();
  await tab.page.mouse.up();

  await expect.poll(() => tab.text()).toContain('A newer run has begun');
  expect(await pi.isRunning(id)).toBe(true);
});

test('a click meant for the composer does not hit Force stop as the composer shrinks', async () => {
  const { id, tab } = await watch('aiming at the composer', bash('sleep 3600'));
  const spot = middleOf(await boxOfButton(tab, 'Force stop'));
  const field = await tab.page.waitForSelector('.chat-input-textarea');
  await field.evaluate(({ style }) =>
    Object.assign(style, { minHeight: '200px', minWidth: '100%' }),
  );
  await expect.poll(() => hitAt(tab, spot)).toBe('app');
  await tab.page.mouse.move(...spot);
  await field.evaluate(({ style }) => Object.assign(style, { minHeight: '', minWidth: '' }));
  expect(await clickOnArrival(tab, spot, 'Force stop')).toBe(false);
  expect(await pi.isRunning(id)).toBe(true);
});

test('a click meant for Force stop does not reach the composer as it grows', async () => {
  const { tab } = await watch('aiming at Force stop', bash('sleep 3600'));
  const spot = middleOf(await boxOfButton(tab, 'Force stop'));
  await tab.page.mouse.move(...spot);
  const clicks = await tab.page.evaluateHandle(() => {
    const seen = [];
    document.addEventListener('click', () => seen.push(1), { capture: true });
    document.querySelector('.chat-input-textarea').style.minHeight = '200px';
    return seen;
  });
  await until('the pill has moved', async () => (await hitAt(tab, spot)) === 'app', { everyMs: 5 });
  await tab.page.mouse.down();
  await tab.page.mouse.up();
  expect(await clicks.jsonValue()).toEqual([]);
});

test('a click on one of our buttons leaves the cursor in the composer', async () => {
  await setSite({ slowS: 1 });
  const { tab } = await watch('typing on', bash('sleep 3600'));
  await type(tab, 'one');
  await tab.press('Keep waiting');
  await tab.reaches('waiting');
  await tab.page.keyboard.type(' two');
  await tab.press('Force stop');
  await tab.reaches('idle');
  await tab.page.keyboard.type(' three');
  expect(await draft(tab)).toBe('one two three');
});
