import { expect, test } from 'vitest';
import {
  appears,
  draft,
  foldedGroup,
  goes,
  requestDock,
  send,
  stopButton,
  type,
} from '../../rig/opencode-2/page.ts';
import {
  calling,
  childOf,
  hungQuery,
  hungTool,
  needsPermission,
  outcomes,
  question,
  quotaError,
  silentShell,
  subagent,
} from '../../rig/opencode-2/scenes.ts';
import { useOpenCode2 } from '../../rig/opencode-2/suite.ts';

const { app, proxy, open, setLimits } = useOpenCode2();

const badgeIn = (tab, selector) => appears(tab, `${selector} unstick-badge`);

test('badges mark a slow call in a folded group, its card once unfolded, and the home rows', async () => {
  const asking = await calling(app, 'Deploy', needsPermission);
  await app.run('Has ended');
  const id = await calling(app, 'Sync', hungTool);
  await setLimits({ slowS: 1 });
  const tab = await open(id, 'slow');
  await badgeIn(tab, `${foldedGroup} [data-slot="context-tool-group-title"]`);
  await tab.click(`${foldedGroup} button`);
  await badgeIn(tab, '[data-component="tool-part-wrapper"]');
  await tab.go(proxy.origin);
  const onRows = () =>
    tab.page.$$eval('[data-session-id] unstick-badge', (badges) =>
      Object.fromEntries(
        badges.map((it) => [it.closest('[data-session-id]').dataset.sessionId, it.dataset.state]),
      ),
    );
  await expect.poll(onRows).toEqual({ [asking]: 'needs-you', [id]: 'slow' });
});

test.for([
  ['a shell', () => silentShell, 'Only that command was ended'],
  ['a subagent', () => subagent(app, 'Count', { calls: [hungTool] }), 'Only the subagent “Count'],
  ['an MCP call', () => hungQuery, 'order-db is connected again'],
])('Skip call ends %s, and the turn goes on', async ([name, call, receipt]) => {
  const id = await calling(app, `Skip ${name}`, call());
  const tab = await open(id, 'working');
  await tab.press('Skip call');
  if (name === 'an MCP call') await tab.press('Skip call now');
  await expect.poll(() => tab.text()).toContain(receipt);
  await expect.poll(() => app.texts(id)).toContain(`Answered: Skip ${name}`);
});

test.for([
  ['permission', needsPermission, 'echo deploy to production'],
  ['question', question, 'Which region should this go to?'],
])('a %s two subagents down needs the user, and Show it leads there', async ([, call, words]) => {
  const inner = subagent(app, 'Ship it', { calls: [call] });
  const id = await calling(app, 'Release', subagent(app, 'Plan the rollout', { calls: [inner] }));
  const asker = await childOf(app, await childOf(app, id, 'Plan the rollout'), 'Ship it');
  const tab = await open(id, 'needs-you');
  await tab.openCard();
  await expect.poll(() => tab.text()).toContain(words);
  await tab.press('Show it');
  await expect.poll(() => tab.page.evaluate(() => location.href)).toContain(asker);
  await appears(tab, requestDock);
});

test('Force stop during a permission gives the composer back', async () => {
  const tab = await open(await calling(app, 'Deploy', needsPermission), 'needs-you');
  await appears(tab, requestDock);
  await tab.press('Force stop');
  await tab.reaches('idle');
  await goes(tab, requestDock);
});

test('a retry is a wait, with the reason as text', async () => {
  const id = await app.run('Quota', { ...quotaError, message: 'Quota <b>used up</b>' });
  const tab = await open(id, 'waiting');
  await tab.openCard();
  await expect.poll(() => tab.text()).toMatch(/1[45]:\d\d left/);
  expect(await tab.text()).toContain('Quota <b>used up</b>');
  await tab.press('Force stop');
  await tab.reaches('idle');
});

test.for([
  ['the button', (tab) => tab.click(stopButton)],
  ['Escape', (tab) => type(tab, '').then(() => tab.page.keyboard.press('Escape'))],
])('a Stop by %s that is lost makes it stuck', async ([name, stop]) => {
  const tab = await open(await calling(app, name, hungTool), 'working');
  await appears(tab, stopButton);
  proxy.loseNextAbort();
  await stop(tab);
  await tab.reaches('stuck');
  await tab.press('Force stop');
  await tab.reaches('idle');
});

test("the page's Stop, which starts a waiting prompt at once, is not taken for ignored", async () => {
  const id = await calling(app, 'First', hungTool);
  app.model.script('Second', { calls: [['shell', { command: 'sleep 5' }]] });
  const tab = await open(id, 'working');
  const states = await tab.recordStates();
  await send(tab, 'Second');
  await expect.poll(() => app.inbox(id)).toEqual(['Second']);
  await tab.click(stopButton);
  await expect.poll(() => app.texts(id)).toContain('Answered: Second');
  expect(await states()).not.toContain('stuck');
});

test('a page that lost its stream and still spins is refreshed, with no command', async () => {
  const id = await app.run('Think', { stall: true });
  const tab = await open(id, 'working');
  await appears(tab, stopButton);
  await type(tab, 'my draft');
  const busyTab = '[data-titlebar-tab][data-status="busy"]';
  await appears(tab, busyTab);
  proxy.loseStreams();
  await app.interrupt(id);
  await tab.reaches('idle');
  await goes(tab, busyTab);
  expect([await draft(tab), proxy.aborts()]).toEqual(['my draft', []]);
});

test('a run that a restart cut off is interrupted, until the next prompt', async () => {
  const id = await calling(app, 'Restart', hungTool);
  const tab = await open(id, 'working');
  // The overlay can be up before the app's page has finished loading.
  await appears(tab, stopButton);
  await app.kill();
  await tab.reaches('offline');
  await app.start();
  await tab.reaches('interrupted');
  await tab.openCard();
  await expect.poll(() => tab.text()).toContain('Send a prompt to carry on');
  await tab.press('Close the card');
  await goes(tab, stopButton);
  await send(tab, 'Carry on');
  await expect.poll(() => app.texts(id)).toContain('Answered: Carry on');
  await tab.reaches('idle');
  expect(await outcomes(app, id)).toEqual(['error']);
});

test("the pill keeps off a queued prompt's buttons, and hands none back into a command", async () => {
  const tab = await open(await calling(app, 'Sync', hungTool), 'working');
  await type(tab, 'Then the invoices');
  await tab.page.keyboard.down('Control');
  await tab.page.keyboard.press('Enter');
  await tab.page.keyboard.up('Control');
  const queue = '[data-component="session-queue-panel"]';
  await appears(tab, queue);
  await expect.poll(() => tab.roomAbove(queue)).toBeGreaterThanOrEqual(0);

  await type(tab, '!ls');
  await tab.press('Force stop');
  await tab.find('.prompts');
  expect(await draft(tab)).toBe('ls');
  await tab.click('[data-action="composer-exit-shell"]');
  await expect.poll(() => draft(tab)).toContain('Then the invoices');
});
