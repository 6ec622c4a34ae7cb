import { expect, test } from 'vitest';
import { bash, draft, type } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { hasCard } from './support.ts';

const { pi, proxy, watch, setSite } = usePiWeb({ companion: true });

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

test("a second Escape straight after one that closed the card is not the app's Stop", async () => {
  const { id, tab } = await watch('twice', bash('sleep 3600'));
  await tab.openCard();
  await type(tab, 'x');
  await tab.page.keyboard.press('Escape');
  await tab.page.keyboard.press('Escape');
  expect(await hasCard(tab)).toBe(false);
  await tab.openCard();
  expect(proxy.log.filter(({ body }) => body.includes('"abort"'))).toEqual([]);
  expect(await pi.isRunning(id)).toBe(true);
});
