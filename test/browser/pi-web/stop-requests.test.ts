import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  bash,
  composerIsFree,
  neverReturns,
  pressNativeStop,
  send,
  type,
} from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, watch } = usePiWeb({ companion: true });
const aborts = () => proxy.log.filter(({ body }) => body.includes('"abort"'));

test.each([
  ['/', '/unstick'],
  ['@', 'notes.txt'],
])('an Escape that closes the %s menu is not a Stop', async (key, entry) => {
  await writeFile(join(pi.project, 'notes.txt'), '');
  const { tab } = await watch(`a menu by ${key}`, bash('hang before call'));
  await tab.reaches('working');
  const states = await tab.recordStates();
  const showsMenu = () =>
    tab.page.$eval('fieldset', (it, text) => it.innerText.includes(text), entry);
  await type(tab, key);
  await expect.poll(showsMenu).toBe(true);
  await tab.page.keyboard.press('Escape');
  await expect.poll(showsMenu).toBe(false);
  await tab.openCard();
  await expect.poll(() => tab.text()).toMatch(/quiet 0:1\d/);
  expect([aborts(), [...new Set(await states())]]).toEqual([[], ['working']]);

  await pressNativeStop(tab);
  await tab.reaches('stuck');
});

test('a Stop that works is never taken for an ignored one', async () => {
  pi.model.script('child task', bash('sleep 3600'));
  const task = { prompt: 'child task', description: 'Child', subagent_type: 'general-purpose' };
  const { id, tab } = await watch('first of all', { dripMs: 50 });
  const states = await tab.recordStates();
  async function stop() {
    await tab.reaches('working');
    await pressNativeStop(tab);
    await tab.reaches('idle');
    await composerIsFree(tab);
  }
  await stop();

  const turns = [
    bash('sleep 3600'),
    neverReturns,
    { calls: [['Agent', { ...task, run_in_background: false }]] },
  ];
  for (const [at, turn] of turns.entries()) {
    pi.model.script(`run ${at}`, turn);
    await send(tab, `run ${at}`);
    await expect.poll(() => tab.text()).toMatch(/bash|never_returns/);
    await stop();
  }
  await send(tab, '!sleep 3600');
  await stop();

  pi.model.script('steered', bash('sleep 3600'));
  await send(tab, 'steered');
  await expect.poll(() => tab.text()).toContain('bash');
  await pi.command(id, { type: 'steer', message: 'taken up after the abort' });
  await stop();
  expect([...new Set(await states())].sort()).toEqual(['idle', 'working']);
});
