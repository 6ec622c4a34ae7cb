import { expect, test } from 'vitest';
import { draft, send, signIn, type } from '../../rig/opencode-2/page.ts';
import { calling, hungTool, outcomes } from '../../rig/opencode-2/scenes.ts';
import { useOpenCode2 } from '../../rig/opencode-2/suite.ts';

const { app, browser, proxy, setLimits } = useOpenCode2();

test('signed in by password, a hung tool is found and stopped, and waiting prompts come back', async () => {
  const neighbour = await calling(app, 'Neighbour', hungTool);
  const id = await app.runIn(app.otherProject, 'Stocktake', { calls: [hungTool] });
  await setLimits({ slowS: 1, stuckS: 2 });
  const tab = await browser.open(proxy.origin);
  await signIn(tab, app.password);
  await tab.go(app.url(id, proxy.origin));
  await tab.reaches('stuck');
  await expect.poll(() => tab.text()).toContain('warehouse: Rotterdam');
  await expect
    .poll(() => tab.badges())
    .toMatchObject([
      { session: id, state: 'stuck', beside: expect.stringContaining('Stocktake') },
      { session: id, state: 'stuck', text: expect.stringContaining('sync_inventory') },
    ]);

  await send(tab, 'Steer this way');
  await expect.poll(() => app.inbox(id)).toHaveLength(1);
  await app.send(id, 'And then that', { delivery: 'queue' });
  await type(tab, 'My draft');
  await tab.press('Force stop');
  await tab.reaches('idle');
  await expect.poll(() => draft(tab)).toMatch(/^My draft\s+Steer this way\s+And then that$/);
  expect(await tab.text()).toContain('2 waiting prompts were not run');
  expect([await app.isRunning(id), await app.inbox(id)]).toEqual([false, []]);
  expect([await outcomes(app, id), await app.isRunning(neighbour)]).toEqual([['error'], true]);
  expect(app.model.prompts.join()).not.toContain('Steer');

  await send(tab, '');
  await expect.poll(() => app.texts(id)).toContainEqual(expect.stringContaining('Answered'));
});
