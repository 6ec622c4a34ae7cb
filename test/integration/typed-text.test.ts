import { expect, test } from 'vitest';
import { unsavedFiguresPort } from '@/lib/storage/figures';
import { toStoredReceipt } from '@/lib/storage/history';
import { chooseWhenStuck } from '@/lib/storage/sites';
import { hangs } from './harness/agent.ts';
import { origin, pass, useWorld } from './harness/world.ts';

test('the time that was last typed is saved when the options close, and not before', async () => {
  const { browser, setSite } = useWorld();
  const site = async () => (await browser.stored('settings')).sites[origin];
  await setSite({ autoStopS: 120, slowS: 5 });
  const url = browser.api.runtime.getURL('options.html');
  const port = browser.connect(unsavedFiguresPort, { url });
  for (const autoStopS of [6, 60, 600]) {
    const entries = Object.entries({ autoStopS, slowS: undefined });
    port.postMessage({ owner: { site: origin }, entries });
    await pass(3000);
  }
  expect(await site()).toEqual({ autoStopS: 120, slowS: 5 });
  port.disconnect();
  await pass(0);
  expect(await site()).toEqual({ autoStopS: 600 });
});

test('auto-stop that is switched off and on has the time that it had', async () => {
  const { setSite } = useWorld();
  await setSite({ autoStopS: 600 });
  expect((await chooseWhenStuck(origin, 'tell')).sites[origin].autoStopS).toBeUndefined();
  expect((await chooseWhenStuck(origin, 'stop')).sites[origin]).toEqual({ autoStopS: 600 });
});

test('the history keeps no prompt that was sent', () => {
  const request = { action: 'continue', sessionId: 'a', actorId: 'a', input: 'Use hunter2' };
  expect(JSON.stringify(toStoredReceipt({ request, steps: [] }))).not.toContain('hunter2');
});

test('an edited prompt outlives the popup and the worker, for its own server and offer', async () => {
  const { browser, watch, open, addApp, openPopup } = useWorld();
  const { session, tab } = await watch('Deploy', hangs);
  const ref = { session: { server: tab.server.key, sessionId: session.id }, offerId: 'first' };
  const popup = openPopup();
  await popup.send('setEditedPrompt', { ...ref, text: 'Use the mirror' });
  popup.close();
  browser.endWorker();
  expect(await tab.send('getEditedPrompt', ref)).toBe('Use the mirror');
  expect(await tab.send('getEditedPrompt', { ...ref, offerId: 'second' })).toBeNull();

  const stranger = open(addApp('http://127.0.0.1:30142').run('Next door', hangs));
  await expect(browser.sendMessage('getEditedPrompt', ref, stranger.sender)).rejects.toThrow(
    'Not your',
  );
});
