import { expect, test } from 'vitest';
import * as backend from '@/lib/backends/opencode-2/background';
import {
  calling,
  childOf,
  hungScript,
  hungTool,
  inBackground,
  needsPermission,
  outcomes,
  printingShell,
  question,
  shell,
  silentShell,
  subagent,
} from '../rig/opencode-2/scenes.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { linkTo } from './opencode-link.ts';

const app = useApp('opencode-2');
const open = (tamper?) => linkTo(app, tamper, backend);
const inspected = async (link, id) => (await link.inspect(id)).actors[0];
const keys = ({ remarks }) => remarks.map(({ key }) => key);
const commands = async () => (await app.api('/shell')).map(({ command }) => command);

test('a silent shell is told from a printing one, though both began before watching did', async () => {
  const silent = await calling(app, 'Silent', silentShell);
  const printing = await calling(app, 'Printing', printingShell);
  const link = await open();
  const first = await inspected(link, silent);
  expect(first.calls).toMatchObject([{ tool: 'shell', timeoutMs: 3_600_000 }]);
  const movedAt = async () => (await inspected(link, printing)).progress.at;
  const before = await movedAt();
  await until('more is printed', async () => (await movedAt()) > before + 300);

  const { progress } = await inspected(link, silent);
  expect(progress.at).toBe(first.progress.at);
  expect(progress.observedAt).toBeGreaterThan(before);
  expect((await inspected(link, printing)).calls[0].output).toMatch(/checked \d+\nchecked \d+\n$/);
});

test("output that can't be read is not silence", async () => {
  const id = await calling(app, 'Unread', printingShell);
  const link = await open(
    ({ pathname }) =>
      (pathname.endsWith('/output') && new Response('', { status: 500 })) || undefined,
  );
  expect(await inspected(link, id)).toMatchObject({
    progress: { observedAt: 0 },
    notes: [{ key: 'opencode2_unseen_call' }],
  });
});

test('Skip call ends one shell of two, in any directory', async () => {
  const id = await app.runIn(app.otherProject, 'Two', {
    calls: [silentShell, shell('sleep 2999')],
  });
  const link = await open();
  const actor = await until('both can be skipped', async () => {
    const found = await inspected(link, id);
    return found.calls.filter(({ skip }) => skip).length === 2 && found;
  });
  const receipt = await link.act('skip', actor, { callId: actor.calls[1].id });
  expect(receipt.outcome).toBe('settled');
  expect(await outcomes(app, id)).toEqual(['running', 'error']);
});

test('Skip call reaches an MCP call that is made inside a script', async () => {
  const id = await calling(app, 'Script', hungScript);
  const link = await open();
  const actor = await inspected(link, id);
  expect(actor.calls[0].skip.confirm.args).toEqual(['stock']);
  const receipt = await link.act('skip', actor, { callId: actor.calls[0].id });
  expect([receipt.outcome, keys(receipt)]).toEqual(['settled', ['opencode_mcp_back']]);
  await expect.poll(() => app.texts(id)).toContain('Answered: Script');
});

test('a subagent in the background is an actor of its own, which a stop of the parent names and Stop them ends', async () => {
  const child = inBackground(subagent(app, 'Index', { calls: [hungTool] }));
  const id = await app.run(
    'Parent',
    { calls: [child, inBackground(silentShell)] },
    { stall: true },
  );
  const childId = await childOf(app, id, 'Index');
  const link = await open();
  await expect
    .poll(async () => (await link.read(id)).actors.map((it) => it.id))
    .toEqual([id, childId]);
  const receipt = await link.act('stop', await link.actor(id));
  expect(receipt.leftovers).toMatchObject([
    { kind: 'subagent', name: expect.stringContaining('Index') },
    { kind: 'shell', name: 'sleep 3000' },
  ]);
  expect([await app.isRunning(childId), await commands()]).toEqual([true, ['sleep 3000']]);

  const targets = receipt.leftovers.map((leftover) => leftover.id);
  expect((await link.act('end', await link.actor(id), { targets })).outcome).toBe('settled');
  expect([await app.api('/session/active'), await commands()]).toEqual([{}, []]);
});

test('a waiting prompt that the server will not give up is not handed back too', async () => {
  const id = await calling(app, 'Busy', hungTool);
  await app.send(id, 'Next');
  const link = await open(
    ({ pathname }) =>
      (/\/inbox\/./.test(pathname) && new Response('', { status: 500 })) || undefined,
  );
  const receipt = await link.act('stop', await link.actor(id));
  expect([receipt.outcome, keys(receipt).at(-1)]).toEqual(['settled', 'opencode2_prompts_left']);
  expect([await app.inbox(id), link.keptPrompts.size]).toEqual([['Next'], 0]);
});

/** Waits for a session's request of a kind, and gives its path. */
const requestPath = (id, kind) =>
  until('it asks', async () => {
    const [request] = await app.api(`/session/${id}/${kind}`);
    return request && `/session/${id}/${kind}/${request.id}`;
  });

test.for([
  ['a stop', hungTool, 'idle', (id) => app.interrupt(id)],
  [
    'a refused permission',
    needsPermission,
    'idle',
    async (id) =>
      app.api(`${await requestPath(id, 'permission')}/reply`, { body: { decision: 'reject' } }),
  ],
  [
    'a dismissed question',
    question,
    'idle',
    async (id) => app.api(await requestPath(id, 'form'), { method: 'DELETE' }),
  ],
  ['a restart', hungTool, 'interrupted', () => app.restart()],
])('after %s', async ([name, call, phase, end]) => {
  const id = await calling(app, name, call);
  await end(id);
  await until('it has ended', async () => !(await app.isRunning(id)));
  expect((await (await open()).actor(id)).phase).toBe(phase);
});
