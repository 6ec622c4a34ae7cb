import { writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { bash, composerIsFree } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const settings = {
  compaction: { keepRecentTokens: 1 },
  retry: { baseDelayMs: 50_000, provider: { maxRetries: 0 } },
};
const { pi, proxy, browser, watch, open, setSite } = usePiWeb({ settings });

async function stopsWithNoCompanion(tab, id, command = 'abort') {
  await tab.press('Force stop');
  await tab.reaches('idle');
  await composerIsFree(tab);
  expect(await pi.isRunning(id)).toBe(false);
  expect(await tab.text()).toContain('Stopped');
  expect(await tab.text()).not.toMatch(/companion/i);
  expect(proxy.commands(`"${command}"`)).toHaveLength(1);
}

test('a quiet call is slow, then stuck; Keep waiting calms it; a cooperative tool just stops', async () => {
  await setSite({ slowS: 1, stuckS: 3600 });
  const { id, tab } = await watch('quiet', bash('sleep 3600'));
  await tab.reaches('slow');
  expect(await tab.page.$('unstick-overlay >>> .card')).toBeNull();
  await setSite({ slowS: 1, stuckS: 2 });
  await tab.page.bringToFront();
  await tab.reaches('stuck');
  await expect.poll(() => tab.text()).toContain('command: sleep 3600');
  expect(await tab.page.evaluate(() => document.activeElement.localName)).not.toBe(
    'unstick-overlay',
  );

  await tab.press('Keep waiting');
  await tab.reaches('waiting');
  expect(proxy.commands()).toEqual([]);
  await stopsWithNoCompanion(tab, id);
});

test('output, tokens, a dialog and a declared limit keep a session from being stuck', async () => {
  await setSite({ slowS: 5, stuckS: 8 });
  const expected = {
    [await pi.run('prints', bash('while sleep 0.5; do date; done'))]: 'working',
    [await pi.run('streams', { dripMs: 1000 })]: 'working',
    [await pi.run('asks', { calls: [['asks_first', {}]] })]: 'needs-you',
    [await pi.run('declares', { calls: [['bash', { command: 'sleep 900', timeout: 900 }]] })]:
      'slow',
  };
  // The newest and a true hang: once it is stuck, the others have had longer to become so.
  const id = await pi.run('hangs', bash('sleep 3600'));
  const tab = await open(id);
  await tab.reaches('stuck');

  const states = async () =>
    Object.fromEntries((await tab.badges()).map(({ session, state }) => [session, state]));
  await expect.poll(states).toEqual({ ...expected, [id]: 'stuck' });
  const history = await browser.stored('history');
  expect(
    history.filter(
      ({ state, title }) => state === 'stuck' && /prints|streams|asks|declares/.test(title),
    ),
  ).toEqual([]);
  expect(proxy.commands()).toEqual([]);
});

test('a pending dialog needs the user, and is named', async () => {
  const { id, tab } = await watch('dialog', { calls: [['asks_first', {}]] });
  await tab.reaches('needs-you');
  await tab.openCard();
  expect(await tab.text()).toContain('Deploy to production?');
  await stopsWithNoCompanion(tab, id);
});

test('a stalled model is told from a tool', async () => {
  await setSite({ slowS: 1 });
  const { id, tab } = await watch('stalls', { text: 'Let me', stall: true });
  await tab.reaches('slow');
  expect(await tab.text()).toMatch(/Slow\s+model/);
  await stopsWithNoCompanion(tab, id);
});

test('a retry is a wait with a countdown', async () => {
  const { id, tab } = await watch(
    'retries',
    bash(`while [ ! -e ${pi.home}/go ]; do sleep 0.1; done`),
    { status: 503, message: 'overloaded' },
  );
  await writeFile(`${pi.home}/go`, '');
  await tab.reaches('waiting');
  await tab.openCard();
  expect(await tab.text()).toMatch(/0:\d\d left/);
  expect(await tab.text()).toContain('overloaded');
  await stopsWithNoCompanion(tab, id);
});

test.each([
  ['! command', { type: 'bash', command: 'sleep 3600' }, 'abort_bash'],
  ['compaction', { type: 'compact' }, 'abort_compaction'],
])('a %s gets the abort that fits', async (work, command, abort) => {
  const id = await pi.run(`before a ${work}`);
  await expect.poll(() => pi.isRunning(id)).toBe(false);
  await pi.command(id, { type: 'prompt', message: 'and more' });
  await expect.poll(() => pi.isRunning(id)).toBe(false);
  for (const request of ['<conversation>', '# Conversation'])
    pi.model.script(request, { stall: true });
  const tab = await open(id);
  await tab.reaches('idle');

  const ended = pi.command(id, command).catch(() => {});
  await expect.poll(() => tab.text()).toContain(work);
  await stopsWithNoCompanion(tab, id, abort);
  await ended;
});

test('sidebar rows that cannot be told apart get no badge', async () => {
  await pi.run('a twin', bash('sleep 3600'));
  await pi.run('a twin', bash('sleep 3600'));
  const { id, tab } = await watch('an only child', bash('sleep 3600'));
  await expect
    .poll(async () => (await tab.badges()).map(({ session }) => session))
    .toEqual([id, id]);
  expect(await tab.page.$$('div[title="a twin"]')).toHaveLength(2);
});
