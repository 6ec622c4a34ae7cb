import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '@/companion/protocol';
import * as api from '@/lib/backends/pi-web/background';
import { bash } from '../rig/pi-web/page.ts';
import { marked } from '../rig/pi-web/processes.ts';
import { companionOfVersion, companionSource } from '../rig/pi-web/server.ts';
import { useApp } from '../rig/suite.ts';
import { connect, stopRequest } from './connect.ts';

const pi = useApp('pi-web', { companion: 2 });
const hookHangs = bash('hang before call');
const installedText = () => readFile(pi.companionFile, 'utf8');

async function open() {
  let companion;
  const link = await connect({ connect: (host) => ({ companion } = api.connect(host)) }, pi);
  return { link, companion };
}

async function startWithDaemon(title) {
  const [daemon, own] = [marked(pi), marked(pi)];
  const id = await pi.run(title, bash(`(setsid ${daemon.command} &); ${own.command}`));
  for (const process of [daemon, own]) await process.begins();
  return { id, daemon, own };
}

test('version 2 needs an update, which disturbs no run and ends the harm that it does', async () => {
  const [before, during] = [await startWithDaemon('Before'), await startWithDaemon('During')];
  await pi.command(before.id, { type: 'abort' });
  await expect.poll(before.daemon.isAlive).toBe(false);

  const { link, companion } = await open();
  const { runId } = (await link.read(during.id)).actors[0];
  expect(companion.notice).toMatchObject({ offersUpdate: true });
  expect(link.commands()).toEqual([]);

  await companion.install();
  expect([companion.notice, await installedText()]).toEqual([undefined, companionSource]);
  expect((await link.read(during.id)).actors[0]).toMatchObject({ runId, calls: [{}] });
  expect(during.own.isAlive()).toBe(true);

  // The old guard is still around this call, and its session has the old command.
  await pi.command(during.id, { type: 'abort' });
  await pi.command(during.id, { type: 'prompt', message: '/unstick processes off' });
  expect(await companion.status()).toMatchObject({ installed: { version }, endsProcesses: false });
  expect([during.own.isAlive(), during.daemon.isAlive()]).toEqual([false, true]);
});

test('Update and stop frees a session with one consent, and the settings stay', async () => {
  await writeFile(join(pi.agentDir, 'unstick.json'), '{"endsProcesses":false}\n');
  const id = await pi.run('Hangs', hookHangs);
  const { link, companion } = await open();
  const request = stopRequest(await link.read(id));

  const { consent } = await link.stop(request, 100);
  expect(consent.accept.key).toBe('pi_update_and_stop');
  expect(link.commands().map(({ body }) => JSON.parse(body).type)).toEqual(['abort']);
  expect((await link.stop(request, 300, [consent.stepId])).outcome).toBe('settled');
  expect(await companion.status()).toMatchObject({ installed: { version }, endsProcesses: false });
});

test('a newer companion is neither commanded nor replaced', async () => {
  const newer = companionOfVersion(version + 1);
  await writeFile(pi.companionFile, newer);
  await pi.kill();
  await pi.start();
  const id = await pi.run('Hangs', hookHangs);
  const { link, companion } = await open();

  const { outcome, remarks } = await link.stop(stopRequest(await link.read(id)), 100);
  expect([outcome, remarks[0].key]).toEqual(['still-running', 'pi_settle_needs_newer']);
  expect(companion.notice).toEqual({
    text: expect.objectContaining({ key: 'pi_companion_newer' }),
  });
  await companion.install();
  expect(await installedText()).toBe(newer);
});
