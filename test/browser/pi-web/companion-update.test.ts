import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, composerIsFree } from '../../rig/pi-web/page.ts';
import { companionSource } from '../../rig/pi-web/server.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, browser, watch } = usePiWeb({ companion: 2 });

test('the card and the popup say that version 2 needs an update, and Update and stop frees a run', async () => {
  const { tab } = await watch('Under version 2', bash('hang before call'));
  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.text()).toContain('needs an update');
  await popup.close();
  await tab.page.bringToFront();
  await tab.openCard();
  await expect.poll(() => tab.text()).toContain('needs an update');

  await tab.press('Force stop');
  await tab.press('Update and stop');
  await tab.reaches('idle');
  await composerIsFree(tab);
  expect(readFileSync(pi.companionFile, 'utf8')).toBe(companionSource);
});

test('an update from the card leaves the run alone', async () => {
  const { id, tab } = await watch('Goes on', bash('sleep 3600'));
  await tab.openCard();
  await tab.press('Update the companion');
  await expect.poll(() => tab.text()).not.toContain('needs an update');
  expect(readFileSync(pi.companionFile, 'utf8')).toBe(companionSource);
  expect([await pi.isRunning(id), await pi.results(id)]).toEqual([true, []]);
});
