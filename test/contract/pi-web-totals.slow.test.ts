import { writeFile } from 'node:fs/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { bash } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect } from './connect.ts';
import { createWatcher, plainFetch } from './watcher.ts';

const works = { cycle: [bash('date +%N')] };
const steps = (count, thinkMs) => Array(count).fill({ ...bash('date +%N'), thinkMs });
const delegates = (prompt) => ({
  calls: [['Agent', { prompt, description: 'Child', subagent_type: 'general-purpose' }]],
});
const usedBy = (steps) => ({ steps, tokens: steps * 1000, cost: expect.closeTo(steps * 0.01) });

describe.each([
  ['with the companion', { companion: true }],
  ['without it', undefined],
])('%s', (_, options) => {
  const pi = useApp('pi-web', options);
  const replies = async (id) =>
    (await pi.transcript(id)).filter(({ role }) => role === 'assistant');

  function watch(id, pollMs, rules) {
    const lifetime = new AbortController();
    onTestFinished(() => lifetime.abort());
    const requests = [];
    const route = (request, signal) => requests.push(request.url) && plainFetch(request, signal);
    const watcher = createWatcher(api, pi.origin, route, lifetime.signal, { pollMs, rules });
    watcher.noteTab(0, { sessionId: id, otherSessionIds: [] });
    return { watcher, requests, actor: () => watcher.sessions.view(id)?.actors[0] };
  }

  test('a run that is first seen late is counted whole, and the next from nothing', async () => {
    const id = await pi.run('Long', ...steps(11), bash('sleep 3600'));
    await until('it hangs', async () => (await replies(id)).length === 12);
    const link = await connect(api, pi);
    const totals = async () => (await link.read(id)).actors[0].totals;
    expect(await totals()).toMatchObject({ ...usedBy(12), subagents: 0 });
    expect((await totals()).isPartial).toBeFalsy();

    await pi.command(id, { type: 'abort' });
    await pi.command(id, { type: 'prompt', message: 'Short' });
    await expect.poll(totals).toMatchObject(usedBy(1));
  });

  test('a subagent counts while it runs, and after it has ended', async () => {
    const gate = `${pi.project}/gate`;
    pi.model.script('Child work', ...steps(2), bash(`until [ -e ${gate} ]; do sleep 0.1; done`));
    const id = await pi.run('Delegates', delegates('Child work'), bash('sleep 3600'));
    const { actor } = watch(id, 500);
    await expect.poll(() => actor()?.totals).toMatchObject({ ...usedBy(4), subagents: 1 });
    await pi.run('Opens the gate', bash(`touch ${gate}`));
    await expect.poll(() => actor().totals).toMatchObject({ ...usedBy(6), subagents: 1 });
    expect(actor().totals.isPartial).toBeFalsy();
  });

  test("a subagent's last step counts, though no stream told of it", async () => {
    const gate = `${pi.project}/gate`;
    pi.model.script('Unheard work', bash(`until [ -e ${gate} ]; do sleep 0.1; done`));
    const id = await pi.run('Delegates unheard', delegates('Unheard work'), bash('sleep 3600'));
    let isDeaf = false;
    async function route(request, signal) {
      const response = await plainFetch(request, signal);
      const isSubagents = /agent\/[\w-]{36}\/events/.test(request.url) && !request.url.includes(id);
      if (!isSubagents) return response;
      const drop = new TransformStream({ transform: (chunk, out) => isDeaf || out.enqueue(chunk) });
      return new Response(response.body.pipeThrough(drop), response);
    }
    const link = await connect(api, { origin: pi.origin, route });
    const totals = async () => (await link.read(id)).actors[0].totals;
    await expect.poll(totals).toMatchObject(usedBy(2));
    isDeaf = true;
    await writeFile(gate, '');
    await until('the subagent has ended', async () => (await replies(id)).length === 2);
    await expect.poll(totals).toMatchObject(usedBy(4));
    expect((await totals()).isPartial).toBeFalsy();
  });

  test('a budget stops a run within one step, with no poll in between', async () => {
    const id = await pi.run('Spends', ...steps(30, 1500));
    const { actor } = watch(id, 600_000, { budget: { costUsd: 0.04 } });
    await expect.poll(() => actor()?.diagnosis.reason).toBe('over-budget');
    const paid = (await replies(id)).filter(({ usage }) => usage.totalTokens > 0);
    expect(paid.length).toBeOneOf([4, 5]);
  });

  test('however fast a run spins, watching it costs one request a poll at most', async () => {
    const id = await pi.run('Spins', works);
    const { watcher, requests, actor } = watch(id, 1000);
    await until('it is followed', () => actor()?.totals?.steps > 10);
    const [polls, from, { length }] = [new Set(), actor().totals.steps, requests];
    await until('many steps have passed', () => {
      polls.add(watcher.view().polledAt);
      return polls.size > 3 && actor().totals.steps > from + 30;
    });
    expect(requests.length - length).toBeLessThanOrEqual(options ? 1 : polls.size + 1);
    expect(actor().totals.isPartial).toBeFalsy();
  });

  test('a call left in the reasoning is an early end, until the user goes back', async () => {
    const repeats = `${'Let me think.\n'.repeat(3)}<tool_call>{"name":"bash"}</tool_call> `;
    const id = await pi.run('Answers');
    await until('it ends', async () => !(await pi.isRunning(id)));
    const targetId = (await pi.api(`/sessions/${id}/context`)).context.entryIds.at(-1);
    const words = repeats.match(/\S+\s*/g).length;
    pi.model.script('Thinks', { dripMs: 1, ms: words, repeats, isReasoning: true });
    await pi.command(id, { type: 'prompt', message: 'Thinks' });
    const link = await connect(api, pi);
    const endOf = async (reading) => (await reading).actors[0].earlyEnd?.kind;
    await expect.poll(() => endOf(link.read(id))).toBe('call-as-text');
    await pi.command(id, { type: 'navigate_tree', targetId });
    // pi-web serves the branch that was last written to.
    await pi.command(id, { type: 'bash', command: 'true' });
    expect(await endOf(link.readFresh(id))).toBeUndefined();
  });
});
