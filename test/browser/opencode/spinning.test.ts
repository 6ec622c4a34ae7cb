import { expect, test } from 'vitest';
import { says, shows, useChat } from '../../rig/setbacks.ts';
import { until } from '../../rig/until.ts';
import { recordNotifications } from '../../rig/worker.ts';

const { app, browser, begin } = useChat('opencode');

test('runs that an extension keeps beginning are told once, and Keep stopped ends them', async () => {
  const answer = 'I am waiting for your approval before I deploy.';
  const { id, tab } = await begin({}, 'Deploy it', { text: answer });
  const notifications = await recordNotifications(browser);
  let asked = 0;
  let turn = { text: answer, thinkMs: 500 };
  app.model.script('Go on', () => {
    asked++;
    return turn;
  });
  const isIdle = async () => (await app.status(id)) === 'idle';
  async function nudge() {
    const before = asked;
    await until('the run has ended', isIdle);
    await app.send(id, 'Go on');
    await until('the model is asked', () => asked > before);
  }

  const popup = await browser.openPage('popup');
  for (let count = 0; count < 9; count++) await nudge();
  await expect.poll(() => popup.rows()).toContainEqual({ session: id, state: 'stuck' });
  await popup.close();
  await tab.page.bringToFront();
  await shows(tab, 'stuck', 'spinning');
  await says(tab, answer);
  expect(await notifications()).toMatchObject([{ message: expect.stringContaining('no work') }]);

  await tab.press('Keep stopped');
  await says(tab, 'Kept stopped');
  turn = { stall: true };
  await app.send(id, 'Go on');
  await says(tab, 'Stopped');
  await until('the run is stopped', isIdle);
});
