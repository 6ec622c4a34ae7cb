import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as backend from '@/lib/backends/openhands/background';
import { Client } from '@/lib/backends/openhands/background/client';
import { HttpClient } from '@/lib/watch/http/http-client';
import chat from '../rig/openhands/chat.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';

// As Docker's image serves it.
const app = useApp('openhands', { basePath: '/canvas' });

const hang = () => ({ calls: [chat.shell(`touch ${join(app.home, 'begun')}; sleep 3600`)] });
const hangBegins = () => until('the command has begun', () => existsSync(join(app.home, 'begun')));
const keys = ({ remarks }) => remarks.map(({ key }) => key);

const readUntil = (link, id, holds) =>
  until(`${holds}`, async () => {
    const session = await link.read(id);
    return holds(session.actors[0]) && session;
  });
const atRest = ({ phase }) => phase === 'idle';

test("under a base path, a conversation's address leads to it", async () => {
  const id = await app.run('Hello');
  const { path } = await (await connect(backend, app)).read(id);
  const { ok, url } = await fetch(app.origin + path);
  expect([ok, url]).toEqual([true, `${app.origin}/canvas/conversations/${id}`]);
});

test('an approved call that hangs no longer asks, and is interrupted', async () => {
  const id = await app.runWith({ confirmation_policy: { kind: 'AlwaysConfirm' } }, 'Sync', hang());
  const link = await connect(backend, app);
  await readUntil(link, id, ({ question }) => question);
  await app.approve(id);
  await hangBegins();
  const session = await readUntil(link, id, ({ question }) => !question);
  expect(session.actors[0]).toMatchObject({ phase: 'running', calls: [{ tool: 'terminal' }] });
  expect(await link.stop(stopRequest(session))).toMatchObject({
    outcome: 'settled',
    steps: [{ id: 'interrupt' }],
  });
});

test('a prompt sent while the model stalls is told of before the stop, and after it', async () => {
  const id = await app.run('Think', { stall: true });
  const link = await connect(backend, app);
  await app.send(id, 'Try again');
  const session = await readUntil(link, id, ({ stopWarning }) => stopWarning);
  const receipt = await link.stop(stopRequest(session));
  expect([receipt.outcome, keys(receipt)]).toEqual(['settled', ['openhands_prompt_left']]);
});

test("an ACP agent's open call is named, and its ended one is not", async () => {
  const id = await app.runAcp('Migrate');
  await until('a call has ended', async () =>
    (await app.events(id)).some(({ status }) => status === 'completed'),
  );
  const link = await connect(backend, app);
  const session = await link.read(id);
  expect(session.actors[0].calls).toMatchObject([{ tool: 'execute', summary: 'npm run migrate' }]);
  expect((await link.stop(stopRequest(session))).outcome).toBe('settled');
});

test.each([true, false])('the server says whether the model streams: %s', async (stream) => {
  const id = await app.runWith({ agent: { llm: { ...app.llm, stream } } }, 'Think', {
    stall: true,
  });
  const client = new Client(new HttpClient(app.origin, { direct: app.route }));
  expect((await client.conversation(id)).agent.llm).toEqual({ stream });
});

test('each turn has an id of its own, which a new worker finds even after a long one', async () => {
  const steps = Array.from({ length: 14 }, (_, n) => ({ calls: [['think', { thought: `${n}` }]] }));
  const id = await app.run('Plan', ...steps);
  const link = await connect(backend, app);
  const idAtRest = async (link) => (await readUntil(link, id, atRest)).actors[0].runId;
  const first = await idAtRest(link);
  expect([first, await idAtRest(await connect(backend, app))]).toEqual([expect.any(String), first]);

  await app.send(id, 'Plan again');
  await until('the turn is over', async () => (await app.status(id)) === 'finished');
  expect([undefined, first]).not.toContain((await link.readFresh(id)).actors[0].runId);
});

test("a workflow's subagent outlives a stop, and the receipt says so", async () => {
  onTestFinished(() => app.kill().then(app.start));
  const asked = () => app.model.prompts.filter((text) => text.includes('Count')).length;
  const steps = Array.from({ length: 99 }, (_, n) => ({ calls: [chat.shell(`sleep 1; : ${n}`)] }));
  app.model.script('Count', ...steps);
  const script = 'async def main(wf):\n    await wf.run_agent("Count")';
  const agent = { tools: [{ name: 'terminal' }, { name: 'workflow_tool_set' }] };
  const id = await app.runWith({ agent }, 'Fan out', {
    calls: [['workflow', { name: 'w', script }]],
  });
  await until('the subagent works', asked);
  const link = await connect(backend, app);
  const receipt = await link.stop(stopRequest(await link.read(id)));
  expect([receipt.outcome, keys(receipt)]).toEqual(['settled', ['openhands_subagent_goes_on']]);
  const before = asked();
  await until('it takes two more steps', () => asked() > before + 1);
});
