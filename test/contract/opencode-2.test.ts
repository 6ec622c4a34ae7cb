import { expect, test } from 'vitest';
import * as backend from '@/lib/backends/opencode-2/background';
import {
  begun,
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
  const output = async () => (await inspected(link, printing)).calls[0].output;
  await expect.poll(output).toMatch(/checked \d+\nchecked \d+\n$/);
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
  const warning = async () => (await link.read(id)).actors[1].stopWarning?.text.key;
  expect(await warning()).toBeUndefined();
  const receipt = await link.act('stop', await link.actor(id));
  await expect.poll(warning).toBe('opencode2_wakes_parent');
  expect(receipt.leftovers).toMatchObject([
    { kind: 'subagent', name: expect.stringContaining('Index') },
    { kind: 'shell', name: 'sleep 3000' },
  ]);
  expect([await app.isRunning(childId), await commands()]).toEqual([true, ['sleep 3000']]);

  const targets = receipt.leftovers.map((leftover) => leftover.id);
  expect((await link.act('end', await link.actor(id), { targets })).outcome).toBe('settled');
  expect([await app.api('/session/active'), await commands()]).toEqual([{}, []]);
});

test.for([
  ['runs', { calls: [hungTool] }, ['subagent', 'shell']],
  ['has ended', { text: 'It serves' }, ['shell']],
])(
  'the shell of a subagent that %s is named, and its end sets nobody to work',
  async ([, turn, kinds]) => {
    const child = subagent(app, 'Serve', { calls: [inBackground(silentShell)] }, turn);
    const call = turn.calls ? inBackground(child) : child;
    const id = await app.run('Parent', { calls: [call] }, { calls: [hungTool] });
    await begun(app, await childOf(app, id, 'Serve'), turn.calls ? 2 : 1);
    await begun(app, id, 2);
    const neighbour = await calling(app, 'Neighbour', shell('sleep 2998'));
    const link = await open();
    const { leftovers } = await link.act('stop', await link.actor(id));
    expect(leftovers.map(({ kind }) => kind)).toEqual(kinds);

    // Whoever is woken would start a shell, given a moment to think.
    const startsMore = { thinkMs: 300, calls: [inBackground(shell('sleep 2997'))] };
    for (const notice of ['<shell', '<subagent']) app.model.script(notice, startsMore);
    const targets = leftovers.map((leftover) => leftover.id);
    const receipt = await link.act('end', await link.actor(id), { targets });
    expect([receipt.outcome, receipt.leftovers]).toEqual(['settled', undefined]);
    expect(Object.keys(await app.api('/session/active'))).toEqual([neighbour]);
    expect(await commands()).toEqual(['sleep 2998']);
  },
);

test('a waiting prompt with more than text stays whole in OpenCode', async () => {
  const id = await calling(app, 'Busy', hungTool);
  const attachments = [{ name: 'plan.pdf', mime: 'application/pdf', path: '/plan.pdf' }];
  await app.send(id, 'Plain', { metadata: { attachments: [], comments: [] } });
  await app.send(id, 'With a path', { metadata: { attachments } });
  await app.send(id, 'With an agent', { agents: [{ name: 'lead' }] });
  const link = await open();
  await link.act('stop', await link.actor(id));
  expect([...link.keptPrompts]).toEqual(['Plain']);
  expect(await app.inbox(id)).toEqual(['With a path', 'With an agent']);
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
  expect([await app.inbox(id), link.keptPrompts.length]).toEqual([['Next'], 0]);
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
