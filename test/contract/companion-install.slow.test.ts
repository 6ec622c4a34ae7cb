import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '@/companion/protocol';
import * as api from '@/lib/backends/pi-web/background';
import { bash } from '../rig/pi-web/page.ts';
import { companionOfVersion } from '../rig/pi-web/server.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';

const pi = useApp('pi-web');
const registered = async () => (await pi.readSettings()).packages ?? [];

/** A link whose `connection` and saved state can be reached. */
async function open({ savedState, fault } = {}) {
  const held = { savedState };
  const backend = {
    connect(host) {
      const saveState = async (state) => Object.assign(held, { savedState: state });
      const connection = api.connect({ ...host, savedState, saveState });
      held.companion = connection.companion;
      return connection;
    },
  };
  held.link = await connect(backend, pi, fault);
  return held;
}

async function putCompanion(text) {
  await mkdir(dirname(pi.companionFile), { recursive: true });
  await writeFile(pi.companionFile, text);
}

test("install, update and remove leave another session's call alone, and no session loaded", async () => {
  const gate = join(pi.home, 'gate');
  const code = `touch ${gate}.waits; while [ ! -e ${gate} ]; do sleep 0.1; done; echo went on`;
  const id = await pi.run('Neighbour', { calls: [['ctx_execute', { language: 'shell', code }]] });
  await until('the call runs', () => existsSync(`${gate}.waits`));
  const { companion, link } = await open();

  await putCompanion(companionOfVersion(1));
  expect((await companion.status()).installed.version).toBe(1);
  await companion.install();
  expect((await companion.status()).installed.version).toBe(version);
  await companion.remove();
  expect((await companion.status()).installed).toBeUndefined();
  await companion.install();
  expect((await companion.status()).installed.version).toBe(version);

  await writeFile(gate, '');
  await expect.poll(async () => JSON.stringify(await pi.results(id))).toContain('went on');
  const opened = link.commands().filter(({ url }) => url.endsWith('/agent/new'));
  const scratch = new Set(
    link.commands().flatMap(({ url }) => /agent\/([\w-]{20,})$/.exec(url)?.[1] ?? []),
  );
  expect(scratch.size).toBe(opened.length);
  for (const id of scratch) expect(await pi.api(`/agent/${id}`)).toEqual({ running: false });
});

test('a file that does not load can be removed', async () => {
  await putCompanion('export default function broken( {');
  const { companion } = await open();
  expect((await companion.status()).installed.version).toBe(0);
  await companion.remove();
  expect([existsSync(pi.companionFile), await registered()]).toEqual([false, []]);
});

test('an upload that was left registered is taken out, by the next poll or the next lookup', async () => {
  const fault = ({ body = '', url }) =>
    body.includes('"action":"remove"') || url.endsWith('/agent/new')
      ? Response.json({}, { status: 502 })
      : undefined;
  const cutOff = await open({ fault });
  await expect(cutOff.companion.install()).rejects.toThrow('502');
  expect(await registered()).toHaveLength(1);
  await (await open({ savedState: cutOff.savedState })).link.readAll([]);
  expect(await registered()).toEqual([]);

  await expect(cutOff.companion.install()).rejects.toThrow('502');
  expect(await registered()).toHaveLength(1);
  await (await open()).companion.status();
  expect(await registered()).toEqual([]);
});

test('Install and stop is offered where the list of sessions is too large to read', async () => {
  const id = await pi.run('Among thousands', bash('hang before call'));
  const tooLarge = () => new Response('x'.repeat(17 * 1024 * 1024));
  const { link, companion } = await open({
    fault: ({ url }) => (url.endsWith('/api/sessions') ? tooLarge() : undefined),
  });
  const session = await link.read(id);
  expect(session.title).toBe('Among thousands');
  expect((await link.stop(stopRequest(session), 300)).consent.stepId).toBe('install');
  await companion.install();
  expect((await link.stop(stopRequest(session))).outcome).toBe('settled');
});

test('Install and stop is offered where the companion does not load', async () => {
  await putCompanion('export default function broken( {');
  const id = await pi.run('Beside a broken file', bash('hang before call'));
  const { link } = await open();
  expect((await link.stop(stopRequest(await link.read(id)), 300)).consent.stepId).toBe('install');
});
