import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  attachImage,
  bash,
  composerIsFree,
  draft,
  hungScript,
  neverReturns,
  pageShows,
  pressNativeStop,
  send,
  type,
} from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, watch, open } = usePiWeb({ companion: true });
const echo = ['bash', { command: 'echo sibling' }];
const keptSibling = { toolName: 'bash', isError: false, content: [{ text: 'sibling\n' }] };

async function forceStop(tab) {
  await tab.press('Force stop');
  await tab.reaches('idle');
  await composerIsFree(tab);
}

test('one click settles the one blocker of a batch, and its sibling keeps its result', async () => {
  const { id, tab } = await watch('two at once', { calls: [echo, ['never_returns', {}]] });
  await expect.poll(() => tab.text()).toMatch(/Working\s+never_returns/);
  await expect
    .poll(() => tab.badges())
    .toMatchObject([
      { session: id, state: 'working' },
      { session: id, state: 'working', beside: expect.stringContaining('never_returns') },
    ]);

  await forceStop(tab);
  expect(await pi.results(id)).toMatchObject([
    keptSibling,
    { toolName: 'never_returns', isError: true },
  ]);
  expect(proxy.commands('"abort"')).toHaveLength(1);
  await expect.poll(() => tab.badges()).toEqual([]);
});

test("the app's own Stop works", async () => {
  const { id, tab } = await watch('native', { calls: [hungScript] });
  await pressNativeStop(tab);
  await tab.reaches('idle');
  expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  // It only tells the other browsers.
  expect(proxy.commands()).toEqual(proxy.commands('"wish"'));
});

test('Skip call fails one call, and the turn finishes', async () => {
  const { id, tab } = await watch(
    'skip',
    { calls: [echo, ['never_returns', {}]] },
    { text: 'I carried on.' },
  );
  await tab.press('Skip call');
  await pageShows(tab, 'I carried on.');
  await tab.reaches('idle');
  const skipped = { isError: true, content: [{ text: expect.stringContaining('skipped') }] };
  expect(await pi.results(id)).toMatchObject([keptSibling, skipped]);
  expect(proxy.commands('"abort"')).toEqual([]);
});

test('a hook that hangs is settled, siblings are kept, and a late result is dropped', async () => {
  const gate = join(pi.home, 'gate');
  const calls = [echo, ['returns_late', { gate }], ['bash', { command: 'echo hang after' }]];
  const { id, tab } = await watch('hook', { calls });
  await forceStop(tab);
  await writeFile(gate, '');

  pi.model.script('use a tool', {
    calls: [['ctx_execute', { language: 'shell', code: 'echo ok' }]],
  });
  await send(tab, 'use a tool');
  await pageShows(tab, 'Answered: use a tool');
  const failed = { isError: true };
  expect(await pi.results(id)).toMatchObject([keptSibling, failed, failed, { isError: false }]);
});

test('a hook that hangs before the agent starts is settled, and its prompt comes back unrun', async () => {
  const id = await pi.run('first turn');
  const tab = await open(id);
  await tab.reaches('idle');
  const gate = join(pi.home, 'start');
  await send(tab, `wait before start for ${gate}`);
  await tab.reaches('working');
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(await pi.isRunning(id)).toBe(false);
  await expect.poll(() => draft(tab)).toBe(`wait before start for ${gate}`);

  await writeFile(gate, '');
  await expect.poll(() => existsSync(gate)).toBe(false);
  await pi.run('a later run');
  expect(pi.model.prompts.join()).not.toContain('wait before start');
});

test('queued prompts are handed back after the draft, and not run', async () => {
  const { id, tab } = await watch('a hang with prompts behind it', neverReturns);
  await pi.command(id, { type: 'steer', message: 'queued steer' });
  await pi.command(id, { type: 'follow_up', message: 'queued follow-up' });
  await type(tab, 'my draft');
  await forceStop(tab);
  await expect.poll(() => draft(tab)).toBe('my draft\n\nqueued steer\n\nqueued follow-up');
  expect(JSON.stringify(await pi.transcript(id))).not.toContain('queued');

  await send(tab, '');
  await pageShows(tab, 'Answered: my draft');
  expect(JSON.stringify(await pi.transcript(id))).toContain('queued follow-up');
});

test('a hung subagent is named, and can be skipped or stopped', async () => {
  pi.model.script('child task', bash('sleep 3600'));
  const task = {
    prompt: 'child task',
    description: 'Child',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  const delegate = { calls: [['Agent', task]] };
  const { id, tab } = await watch('delegate', delegate, delegate);
  await expect.poll(() => tab.text()).toMatch(/Working\s+bash/);

  await tab.openCard();
  await tab.press('Skip call: Agent');
  await expect.poll(() => pi.results(id)).toHaveLength(1);
  await expect.poll(async () => (await pi.api('/agent/running')).runningSessionIds).toHaveLength(2);

  await forceStop(tab);
  expect((await pi.api('/agent/running')).runningSessionIds).toEqual([]);
  expect(await pi.results(id)).toHaveLength(2);
});

test('a server that dies is offline, and the call that it left open can be repaired', async () => {
  const { id, tab } = await watch('restart', neverReturns);
  await pi.kill();
  await tab.reaches('offline');
  expect(await tab.text()).toContain("can't be reached");
  expect(await tab.button('Force stop')).toBeDefined();

  await pi.start();
  await tab.reaches('interrupted');
  expect(await pi.results(id)).toEqual([]);
  await tab.press('Repair');
  await tab.reaches('idle');
  expect(await pi.results(id)).toMatchObject([{ isError: true }]);

  const questions = [];
  tab.page.on('dialog', (dialog) => questions.push(dialog.message()) && dialog.dismiss());
  await attachImage(tab);
  await tab.press('Reload');
  await expect.poll(() => questions).toEqual([expect.stringContaining('not its images')]);
});
