import { expect, test } from 'vitest';
import { has, type } from '../../rig/opencode/page.ts';
import { calling, hungTool } from '../../rig/opencode/scenes.ts';
import { useOpenCode } from '../../rig/opencode/suite.ts';
import { coversPartOf, elementsOver, focused, hasCard, pressByKey } from './support.ts';

const { app, browser, setLimits } = useOpenCode();
const menu = '[data-component="session-prompt-dock"] .absolute.z-40';

test("on OpenCode the overlay lies under the app's menu and dialog, and keeps Escape and the focus", async () => {
  await setLimits({ stuckS: 1 });
  const { id } = await calling(app, 'Guest', hungTool);
  const tab = await browser.open(app.url(id));
  await tab.reaches('stuck');
  await tab.find('.card');
  await expect.poll(() => elementsOver(tab)).toEqual([]);

  await type(tab, '/');
  await expect.poll(() => coversPartOf(tab, menu)).toBe(false);
  await tab.page.keyboard.press('Escape');
  await expect.poll(() => has(tab, menu)).toBe(false);
  await tab.page.keyboard.press('Backspace');

  await tab.page.keyboard.press('Escape');
  await expect.poll(() => hasCard(tab)).toBe(false);
  await tab.openCard();

  await tab.page.keyboard.down('Control');
  await tab.page.keyboard.press(',');
  await tab.page.keyboard.up('Control');
  await expect.poll(() => coversPartOf(tab, '[role=dialog]')).toBe(false);
  await tab.page.keyboard.press('Escape');
  await expect.poll(() => has(tab, '[role=dialog]')).toBe(false);
  expect(await hasCard(tab)).toBe(true);

  await pressByKey(tab, 'Close the card');
  await expect.poll(() => focused(tab)).toBe('pill');
  expect(await app.status(id)).toBe('busy');

  await pressByKey(tab, 'Force stop');
  await tab.reaches('idle');
  expect(await focused(tab)).toBe('pill');
});
