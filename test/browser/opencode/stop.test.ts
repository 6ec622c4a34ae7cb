import { describe, expect, test } from 'vitest';
import {
  appears,
  failedCard,
  goes,
  has,
  requestDock,
  runningCard,
  stopButton,
} from '../../rig/opencode/page.ts';
import {
  begun,
  calling,
  hungTool,
  needsPermission,
  outcomes,
  question,
  subagent,
} from '../../rig/opencode/scenes.ts';
import { useOpenCode } from '../../rig/opencode/suite.ts';

const { app, browser } = useOpenCode();

describe.each([
  ['permission', needsPermission, 'echo deploy to production'],
  ['question', question, 'Which region should this go to?'],
])('a stop during a %s', (kind, call, words) => {
  async function openAsking(prompt) {
    const { id } = await calling(app, prompt, call);
    const tab = await browser.open(app.url(id));
    await tab.reaches('needs-you');
    await appears(tab, requestDock);
    return { id, tab };
  }

  test('by Force stop clears it', async () => {
    const { tab } = await openAsking(`Force the ${kind}`);
    const states = await tab.recordStates();
    await tab.openCard();
    await expect.poll(() => tab.text()).toContain(words);
    await tab.press('Force stop');
    await tab.reaches('idle');
    expect(await app.requests()).toEqual([]);
    await goes(tab, requestDock);
    expect(await states()).not.toContain('interrupted');
  });

  test("by OpenCode's abort leaves it, and Repair clears it", async () => {
    const { id, tab } = await openAsking(`Abort the ${kind}`);
    await app.abort(id);
    await tab.reaches('interrupted');
    await expect.poll(() => tab.text()).toContain('nothing waits for');
    expect(await has(tab, requestDock)).toBe(true);
    await tab.press('Repair');
    await tab.reaches('idle');
    expect(await app.requests()).toEqual([]);
    await goes(tab, requestDock);
  });
});

test("calls left open by a restart are closed by Repair alone, a subagent's too", async () => {
  const { id, calls } = await calling(
    app,
    'Restart',
    hungTool,
    subagent(app, 'Count', { calls: [hungTool] }),
  );
  const { childId } = calls[1];
  await begun(app, childId);
  const tab = await browser.open(app.url(id));
  await tab.reaches('working');

  await app.kill();
  await tab.reaches('offline');
  await app.start();
  await tab.page.reload();
  await tab.reaches('interrupted');
  await appears(tab, runningCard);
  expect(await has(tab, stopButton)).toBe(false);
  await expect.poll(() => tab.text()).toContain('another OpenCode process');
  await expect
    .poll(async () => (await tab.badges()).filter(({ session }) => session === id))
    .toHaveLength(3);
  expect(await outcomes(app, id)).toEqual(['running', 'running']);

  await tab.press('Repair');
  await tab.reaches('idle');
  expect(await app.calls(id)).toMatchObject(
    calls.map(({ callID, state: { input, time } }) => ({
      callID,
      state: { status: 'error', input, time },
    })),
  );
  expect(await outcomes(app, childId)).toEqual(['error']);
  await appears(tab, failedCard);
  await goes(tab, runningCard);
});
