import { existsSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { releases } from '../rig/pi-web/releases.ts';
import { startProxy } from '../rig/proxy.ts';
import { connect, stopRequest } from './connect.ts';

export const keysOf = (messages = []) => messages.map(({ key }) => key);

/** A proxy, for one test, through which `pi` behaves as that release. */
export async function serveAs(pi, name) {
  const proxy = await startProxy(pi.origin);
  proxy.setRelease(releases[name]);
  onTestFinished(proxy.close);
  return proxy;
}

/** On a server with no companion: Install and stop, and then Skip call. */
export async function installAndSkip(pi, name) {
  const proxy = await serveAs(pi, name);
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
}
