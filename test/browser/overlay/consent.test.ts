import { expect, test } from 'vitest';
import { neverReturns } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { boxOfButton, focused, hasCard, pressByKey } from './support.ts';

const { pi, proxy, watch } = usePiWeb();
const pageAborts = () =>
  proxy.log.filter(({ isExtension, body }) => !isExtension && body.includes('"abort"'));

test('a request for consent holds still, and the keyboard never loses its place', async () => {
  const { tab } = await watch('asked', neverReturns);
  await pressByKey(tab, 'Force stop');
  const summary = await tab.find('summary');
  expect(await focused(tab)).toBe('pill');

  const places = async () => [await boxOfButton(tab, 'Install'), await summary.boundingBox()];
  const before = await places();
  await tab.expand();
  await expect.poll(() => tab.text()).toContain('registerCommand');
  expect(await places()).toEqual(before);

  await pressByKey(tab, 'Not now');
  await expect.poll(() => focused(tab)).toBe('pill');
  await tab.page.keyboard.press('Escape');
  await expect.poll(() => hasCard(tab)).toBe(false);
  await tab.page.keyboard.press('Escape');
  await tab.openCard();
  expect(pageAborts()).toEqual([]);

  // Nothing else ends this run.
  await pi.kill();
  await pi.start();
});

test('an interrupted session can be dismissed, for good', async () => {
  const { tab } = await watch('cut off', neverReturns);
  await pi.kill();
  await pi.start();
  await tab.reaches('interrupted');
  await tab.press('Dismiss', '.pill');
  await expect.poll(() => tab.text()).toBe('');
  expect(await tab.badges()).toEqual([]);

  await tab.page.reload();
  await tab.reaches('interrupted');
  expect(await tab.text()).toBe('');
});
