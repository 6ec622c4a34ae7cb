import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { fetchOptions } from '@/lib/platform/relay';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { releases } from '../rig/pi-web/releases.ts';
import { startProxy } from '../rig/proxy.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';
import { watch } from './drift/watch.ts';

const pi = useApp('pi-web');
const names = Object.keys(releases);
const keysOf = (messages = []) => messages.map(({ key }) => key);

async function serveAs(name) {
  const proxy = await startProxy(pi.origin);
  proxy.setRelease(releases[name]);
  onTestFinished(proxy.close);
  return proxy;
}

/** A call that runs until `open` is called. */
function gated(name) {
  const gate = join(pi.home, name);
  const command = `until [ -e ${gate} ]; do sleep 0.05; done`;
  return { call: ['bash', { command, timeout: 600 }], open: () => writeFile(gate, '') };
}

test.each(names)(
  '%s: Install and stop hands the queue back, then Skip call works',
  async (name) => {
    const proxy = await serveAs(name);
    const id = await pi.run('Hangs', neverReturns);
    await pi.command(id, { type: 'follow_up', message: 'Queued' });
    const link = await connect(api, proxy);
    const request = stopRequest(await link.read(id));

    const refusal = await link.stop(request, 100);
    expect([refusal.outcome, existsSync(pi.companionFile)]).toEqual(['needs-consent', false]);
    expect(keysOf(refusal.remarks).includes('pi_drops')).toBe(name !== '0.8.6');
    const receipt = await link.stop(request, 300, ['install']);
    expect(receipt.outcome).toBe('settled');
    expect(receipt.steps.filter(({ id, failure }) => failure && id !== 'abort')).toEqual([]);
    expect([...link.keptPrompts]).toEqual(['Queued']);
    expect(await pi.results(id)).toMatchObject([{ isError: true }]);

    // A new link has to find the companion for itself.
    const next = await pi.run('Skips', neverReturns, bash('sleep 3600'));
    const fresh = await connect(api, proxy);
    const session = await fresh.read(next);
    const [{ id: callId, skip }] = session.actors[0].calls;
    expect(skip).toBeDefined();
    const skipped = await fresh.stop({ ...stopRequest(session), action: 'skip', callId });
    expect([skipped.outcome, await pi.isRunning(next)]).toEqual(['settled', true]);
    expect(JSON.stringify(await pi.results(next))).toContain('The user skipped this call');
  },
);

describe.each(names)('%s', (name) => {
  test('a sibling that finishes is no longer held to its limit', async () => {
    const proxy = await serveAs(name);
    const sibling = gated('gate');
    const id = await pi.run('Batch', { calls: [sibling.call, bash('sleep 3600').calls[0]] });
    const callsOf = (session) => session.actors[0].calls.map((call) => call.timeoutMs);
    const link = await connect(api, proxy);
    expect(callsOf(await link.read(id))).toHaveLength(2);
    await sibling.open();
    await expect.poll(async () => callsOf(await link.read(id))).toEqual([undefined]);
    expect(callsOf(await link.inspect(id))).toEqual([undefined]);

    const late = await (await connect(api, proxy)).read(id);
    expect([callsOf(late), keysOf(late.actors[0].notes)]).toEqual(
      name === '0.8.6'
        ? [
            [undefined, undefined],
            ['pi_output_hidden', 'pi_batch_in_doubt'],
          ]
        : [[undefined], []],
    );
  });
});

test('on each, with streams or by looks, only a hang is stuck and a dialog is seen', async () => {
  const prints = ['bash', { command: 'while sleep 0.3; do date +%N; done' }];
  const silent = ['ctx_execute', { language: 'shell', code: 'sleep 3600' }];
  const runs = await Promise.all([
    pi.run('Prints', { calls: [prints] }),
    pi.run('Prints beside a silent call', { calls: [silent, prints] }),
    pi.run('Writes', { dripMs: 300 }),
    pi.run('Asks', { calls: [['asks_first', {}]] }),
    pi.run('Hangs', { calls: [silent] }),
  ]);
  const [asking, hung] = runs.slice(-2);
  const healthy = runs.slice(0, -2);

  async function statesOn(name) {
    const { origin } = await serveAs(name);
    const lifetime = new AbortController();
    const seen = new Map(runs.map((id) => [id, new Set()]));
    const route = (request, signal) => fetch(request.url, fetchOptions(request, signal));
    const stuckMs = 2000;
    const scene = { backend: api, origin, ids: runs, stuckMs };
    const startedAt = Date.now();
    await watch(scene, route, lifetime.signal, (id, state) => seen.get(id).add(state));
    await until(
      `${name} has had time to call each one stuck twice`,
      () => seen.get(hung).has('stuck') && Date.now() - startedAt > 2.5 * stuckMs,
    ).finally(() => lifetime.abort());
    return seen;
  }
  for (const seen of await Promise.all(names.map(statesOn))) {
    expect(healthy.filter((id) => seen.get(id).has('stuck'))).toEqual([]);
    expect([...seen.get(asking)].at(-1)).toBe('needs-you');
  }
});
