import { expect, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { bash } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';
import { connect, stopRequest } from './connect.ts';

// The feed reports the queue and carries commands, which would bypass most of these faults.
const pi = useApp('pi-web', { companion: 'without feed' });
const prompts = ['First in line', 'Second in line'];
const hookHangs = bash('hang before call');
const refusal = () => Response.json({ error: 'no' }, { status: 500 });
const isClear = ({ body }) => body?.includes('clear_queue');
const keysOf = ({ remarks }) => remarks.map(({ key }) => key);
const queueOf = async (id) => (await pi.api(`/agent/${id}`)).state?.queuedMessages.followUp ?? [];

async function hangWithQueue(turn) {
  const id = await pi.run('Hangs', turn);
  for (const message of prompts) await pi.command(id, { type: 'follow_up', message });
  const link = await connect(api, pi);
  const request = stopRequest(await link.read(id));
  return { id, link, stop: () => link.stop(request, 300) };
}

test('prompts are kept before the clear, so its response may be lost', async () => {
  const { id, link, stop } = await hangWithQueue(bash('sleep 3600'));
  let keptAtClear;
  link.fault = (request) => {
    if (!isClear(request)) return undefined;
    keptAtClear = [...link.keptPrompts];
    return pi.command(id, { type: 'clear_queue' }).then(() => new Response('', { status: 502 }));
  };
  const receipt = await stop();
  expect([keptAtClear, [...link.keptPrompts], await queueOf(id)]).toEqual([prompts, prompts, []]);
  expect(keysOf(receipt)).toEqual(['pi_prompts_back', 'pi_images_maybe_lost']);
});

test('prompts that stay on the server are not handed back', async () => {
  const { id, link, stop } = await hangWithQueue(bash('sleep 3600'));
  link.fault = (request) => (isClear(request) ? refusal() : undefined);
  const receipt = await stop();
  expect([receipt.outcome, ...keysOf(receipt)]).toEqual(['settled', 'pi_prompts_left']);
  expect([[...link.keptPrompts], await queueOf(id)]).toEqual([[], prompts]);
});

test('prompts that a settle drops stay kept, though the clear failed', async () => {
  const { id, link, stop } = await hangWithQueue(hookHangs);
  link.fault = (request) => (isClear(request) ? refusal() : undefined);
  expect((await stop()).outcome).toBe('settled');
  expect([[...link.keptPrompts], await queueOf(id)]).toEqual([prompts, []]);
});

test('a queue that cannot be read is neither cleared nor dropped', async () => {
  const { id, link, stop } = await hangWithQueue(hookHangs);
  link.fault = ({ url, body = 'get_state' }) =>
    url.endsWith(`/agent/${id}`) && body.includes('get_state') ? refusal() : undefined;
  expect((await stop()).outcome).toBe('still-running');
  expect([[...link.keptPrompts], await queueOf(id)]).toEqual([[], prompts]);
});

test('a session that takes no prompt, as with its folder deleted, is settled from another', async () => {
  const { id, link, stop } = await hangWithQueue(hookHangs);
  link.fault = ({ url, body }) =>
    url.endsWith(id) && body?.includes('/unstick settle') ? refusal() : undefined;
  expect([(await stop()).outcome, [...link.keptPrompts]]).toEqual(['settled', prompts]);
});
