import { expect, test } from 'vitest';
import {
  attachImage,
  bash,
  draft,
  pageShows,
  pressNativeStop,
  send,
  type,
} from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, browser, watch } = usePiWeb({ companion: true });
const hookHangs = bash('hang before call');

async function hangWithQueue(name, turn) {
  const { id, tab } = await watch(name, turn);
  await expect.poll(() => tab.text()).toContain('bash');
  for (const message of ['one', 'two']) await pi.command(id, { type: 'follow_up', message });
  return { id, tab };
}

test('at 5 s of latency a hung hook is settled, and its queued prompts come back', async () => {
  const { id, tab } = await hangWithQueue('far away', hookHangs);
  proxy.setFault((_request, _response, forward) => setTimeout(forward, 5000));
  await tab.press('Force stop');
  await tab.reaches('idle', { timeoutMs: 100_000 });
  await expect.poll(() => draft(tab)).toBe('one\n\ntwo');
  await expect.poll(() => tab.text()).toContain('2 prompts were not run');
  expect(await pi.isRunning(id)).toBe(false);
});

test('when no status can be read, the stop goes out and the prompts come back', async () => {
  const { id, tab } = await hangWithQueue('unread', bash('sleep 3600'));
  proxy.setFault(({ method }, response, forward) =>
    method === 'GET' ? response.writeHead(502).end() : forward(),
  );
  await tab.press('Force stop');
  await expect.poll(() => draft(tab)).toBe('one\n\ntwo');
  expect(await pi.isRunning(id)).toBe(false);
  expect(proxy.commands('clear_queue')).toHaveLength(1);
});

test('a stop asks before it loses an image, and does not say that `!ls` got the text', async () => {
  const { id, tab } = await watch('with a picture', bash('sleep 3600'));
  await tab.reaches('working');
  await attachImage(tab);
  await send(tab, 'see this');
  await expect.poll(async () => (await pi.api(`/agent/${id}`)).state.pendingMessageCount).toBe(1);
  await type(tab, '!ls');
  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toContain('A stop would lose an image');
  // The other browsers are told of the wish, and nothing else is sent.
  expect(proxy.commands()).toEqual(proxy.commands('"wish"'));

  await tab.press('Stop anyway');
  await expect.poll(() => tab.text()).toMatch(/Copy any that you still need:\s+see this/);
  expect(await tab.text()).toMatch(/text is kept for you.*attach the images again/s);
  expect(await draft(tab)).toBe('!ls');
});

test('a prompt that the browser held until after the stop is named, and can be stopped', async () => {
  const { id, tab } = await watch('out of connections', hookHangs);
  await tab.reaches('working');
  // Firefox lends three more connections to requests that follow a click or a key.
  const connections = browser.name === 'firefox' ? 9 : 6;
  for (let press = 0; press < connections; press++) await pressNativeStop(tab);
  pi.model.script('the held one', bash('sleep 3600'));
  await send(tab, 'the held one');
  await tab.reaches('stuck');
  expect(proxy.log.filter(({ body }) => body.includes('the held one'))).toEqual([]);

  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toContain('which the browser held');
  await expect.poll(() => pi.model.prompts.join()).toContain('the held one');
  await pageShows(tab, 'the held one');
  await tab.press('Stop it too');
  await tab.reaches('idle');
  expect(await pi.isRunning(id)).toBe(false);
});
