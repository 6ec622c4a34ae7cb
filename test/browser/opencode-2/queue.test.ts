import { expect, test } from 'vitest';
import { appears, draft, goes, stopButton, type } from '../../rig/opencode-2/page.ts';
import { calling, hungTool } from '../../rig/opencode-2/scenes.ts';
import { useOpenCode2 } from '../../rig/opencode-2/suite.ts';

const { app, open } = useOpenCode2();

test('Force stop during the edit of a queued prompt keeps the edit, the draft and the queue', async () => {
  const id = await calling(app, 'Sync', hungTool);
  for (const text of ['First', 'Second']) await app.send(id, text, { delivery: 'queue' });
  const tab = await open(id, 'working');
  await type(tab, 'My draft');
  await tab.click('[data-action="session-queue-edit"]');
  await expect.poll(() => draft(tab)).toBe('First');
  await type(tab, ', edited');
  await tab.press('Force stop');
  await tab.reaches('idle');
  await expect.poll(() => tab.text()).toContain('You were editing a queued prompt');
  expect([await draft(tab), await app.inbox(id)]).toEqual(['First, edited', ['First', 'Second']]);

  await type(tab, '');
  await tab.page.keyboard.press('Escape');
  await expect.poll(() => draft(tab)).toBe('My draft');
});

const pixel =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test.for(['queue', 'steer'])(
  'a prompt with an image that waits to %s keeps the tab spinning, but the page is not stale',
  async (delivery) => {
    const id = await calling(app, 'Sync', hungTool);
    await app.send(id, 'Look', { delivery, files: [{ uri: pixel, name: 'pixel.png' }] });
    const tab = await open(id, 'working');
    // The waiting prompt is drawn late, and moves the composer's top.
    await tab.page.waitForFunction(() => document.body.innerText.includes('Look'));
    await tab.transitionsEnd();
    await tab.press('Force stop');
    await tab.reaches('idle');
    await goes(tab, stopButton);
    await appears(tab, '[data-titlebar-tab][data-status="busy"]');
    await expect.poll(() => tab.text()).toContain('still wait in OpenCode (1)');
    // A stale page is refreshed after 1.5 s, with this event.
    const wasRefreshed = () =>
      new Promise((resolve) => {
        addEventListener('online', () => resolve(true));
        setTimeout(resolve, 5000, false);
      });
    expect(await tab.page.evaluate(wasRefreshed)).toBe(false);
    expect(await tab.text()).not.toContain('still shows it');
  },
);
