import { expect, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { fetchOptions, textChunks } from '@/lib/platform/relay';
import { bash } from '../rig/pi-web/page.ts';
import { releases } from '../rig/pi-web/releases.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect } from './connect.ts';
import { watch } from './drift/watch.ts';
import { installAndSkip, serveAs } from './pi-web-releases.ts';

const pi = useApp('pi-web');

test('0.8.6: Install and stop hands the queue back, and Skip call then works', () =>
  installAndSkip(pi, '0.8.6'));

test('on each, with streams or by looks, only a hang is stuck and a dialog is seen', async () => {
  const prints = ['bash', { command: 'while sleep 0.3; do date +%N; done' }];
  const silent = ['ctx_execute', { language: 'shell', code: 'sleep 3600' }];
  // The first two are streamed.
  const runs = await Promise.all([
    pi.run('Hangs', { calls: [silent] }),
    pi.run('Prints', { calls: [prints] }),
    pi.run('Beside a silent call', { calls: [silent, prints] }),
    pi.run('Writes', { dripMs: 300 }),
    pi.run('Asks', { calls: [['asks_first', {}]] }),
  ]);
  const [hung, asking, healthy] = [runs[0], runs.at(-1), runs.slice(1, -1)];

  async function statesOn(name) {
    const { origin } = await serveAs(pi, name);
    const lifetime = new AbortController();
    const seen = new Map(runs.map((id) => [id, new Set()]));
    const route = (request, signal) => fetch(request.url, fetchOptions(request, signal));
    const stuckMs = 2000;
    const scene = { backend: api, origin, ids: runs, stuckMs };
    const startedAt = Date.now();
    await watch(scene, route, lifetime.signal, (id, state) => seen.get(id).add(state));
    await until(
      `${name} has flagged the hang, and had time to flag the rest`,
      () => seen.get(hung).has('stuck') && Date.now() - startedAt > 2.5 * stuckMs,
    ).finally(() => lifetime.abort());
    return seen;
  }
  for (const seen of await Promise.all(Object.keys(releases).map(statesOn))) {
    expect(healthy.filter((id) => seen.get(id).has('stuck'))).toEqual([]);
    expect([...seen.get(asking)].at(-1)).toBe('needs-you');
  }
});

test.each(Object.keys(releases))('%s: a dialog that is answered no longer asks', async (name) => {
  const id = await pi.run('Asks', { calls: [['asks_first', {}]] }, bash('sleep 3600'));
  const link = await connect(api, await serveAs(pi, name));
  const questionOf = async () => (await link.read(id)).actors[0].question?.text;
  await expect.poll(questionOf).toBe('Deploy to production?');

  let replay = '';
  for await (const text of textChunks(await fetch(`${pi.origin}/api/agent/${id}/events`))) {
    replay += text;
    if (replay.includes('"confirm"')) break;
  }
  const dialog = JSON.parse(replay.match(/^data: (.*"confirm".*)$/m)[1]);
  await pi.command(id, { type: 'extension_ui_response', id: dialog.id, confirmed: true });
  await expect.poll(questionOf, { timeout: 15_000 }).toBeUndefined();
});
