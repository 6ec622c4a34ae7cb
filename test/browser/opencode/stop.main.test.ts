import { expect, test } from 'vitest';
import { appears, badgedTab, draft, send, type } from '../../rig/opencode/page.ts';
import { begun, hungTool, outcomes } from '../../rig/opencode/scenes.ts';
import { useOpenCode } from '../../rig/opencode/suite.ts';

const { app, browser, setLimits } = useOpenCode();

test('a custom tool that never returns, in any directory, goes slow, then stuck, and is stopped', async () => {
  const neighbour = await app.runIn(app.otherProject, 'Neighbour', { calls: [hungTool] });
  const id = await app.runIn(app.otherProject, 'Stocktake', { calls: [hungTool] });
  await begun(app, id);
  await setLimits({ slowS: 1, stuckS: 3600 });
  const tab = await browser.open(app.url(neighbour));
  await appears(tab, badgedTab);
  await tab.go(app.url(id));
  await tab.reaches('slow');
  await expect.poll(() => tab.text()).toContain('sync_inventory');
  await expect
    .poll(() => tab.badges())
    .toMatchObject([
      { session: neighbour, state: 'slow', beside: expect.stringContaining('Neighbour') },
      { session: id, state: 'slow', beside: expect.stringContaining('Stocktake') },
      { session: id, state: 'slow', beside: expect.stringContaining('sync_inventory') },
    ]);

  // The app's own scripts can reach the button. Their click must leave the run to get stuck.
  await (await tab.button('Force stop')).evaluate((button) => button.click());
  await setLimits({ slowS: 1, stuckS: 2 });
  await tab.page.bringToFront();
  await tab.reaches('stuck');
  await expect.poll(() => tab.text()).toContain('warehouse: Rotterdam');
  await type(tab, 'Are you');
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(await app.status(id)).toBe('idle');
  expect(await outcomes(app, id)).toEqual(['error']);
  await expect.poll(() => tab.text()).toContain('may still be running');
  await expect.poll(() => tab.badges()).toMatchObject([{ session: neighbour, state: 'stuck' }]);
  expect(await app.status(neighbour)).toBe('busy');

  expect(await draft(tab)).toBe('Are you');
  await send(tab, ' back?');
  await expect.poll(() => app.texts(id)).toContain('Answered: Are you back?');
});
