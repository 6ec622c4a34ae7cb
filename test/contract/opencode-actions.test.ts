import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  begun,
  calling,
  hungQuery,
  hungTool,
  needsPermission,
  outcomes,
  subagent,
} from '../rig/opencode/scenes.ts';
import { useApp } from '../rig/suite.ts';
import { linkTo } from './opencode-link.ts';

const app = useApp('opencode');
const gist = ({ outcome, steps, remarks }) => [
  outcome,
  ...steps.map(({ id }) => id),
  ...remarks.map(({ key }) => key),
];

test("a stop ends subagents, clears their requests, and tells of a prompt that's left", async () => {
  const { id, calls } = await calling(
    app,
    'Deploy',
    subagent(app, 'Ask first', { calls: [needsPermission] }),
  );
  await expect.poll(() => app.requests()).toHaveLength(1);
  // OpenCode stops the subagent first, and so takes up the queued prompt before it stops itself.
  app.model.script('And then?', { calls: [hungTool] });
  await app.send(id, 'And then?');
  await expect.poll(() => app.texts(id)).toContain('And then?');
  const backend = await linkTo(app);

  const actor = await backend.actor(id);
  expect(actor.stopWarning.text.key).toBe('opencode_queued_may_begin');
  const receipt = await backend.act('stop', actor);
  expect(gist(receipt)).toEqual([
    'settled',
    'abort',
    'clear',
    'opencode_detached',
    'opencode_queued',
  ]);
  expect(await app.status(calls[0].childId)).toBe('idle');
  expect(await app.requests()).toEqual([]);
});

test("an abort that answers true and does nothing isn't a success", async () => {
  const { id } = await calling(app, 'Deaf', hungTool);
  const backend = await linkTo(app, ({ pathname }) =>
    pathname.endsWith('/abort') ? Response.json(true) : undefined,
  );
  const receipt = await backend.act('stop', await backend.actor(id));
  expect(gist(receipt)).toEqual(['still-running', 'abort', 'opencode_restart']);
});

test('a stop leaves a newer run alone', async () => {
  const { id } = await calling(app, 'Older', hungTool);
  const backend = await linkTo(app);
  const older = await backend.actor(id);
  expect(older.stopWarning).toBeUndefined();
  await app.abort(id);
  app.model.script('Newer', { calls: [hungTool] });
  await app.send(id, 'Newer');
  await expect.poll(() => outcomes(app, id)).toEqual(['error', 'running']);

  expect(gist(await backend.act('stop', older))).toEqual(['superseded']);
  expect(backend.commands()).toEqual([]);
});

test("a subagent whose model has stalled is skipped by the parent's call", async () => {
  const { id, calls } = await calling(app, 'Delegate', subagent(app, 'Ponder', { stall: true }));
  const backend = await linkTo(app);
  await expect.poll(async () => (await backend.actor(id)).calls[0].child).toBeDefined();
  const receipt = await backend.act('skip', await backend.actor(id), { callId: calls[0].id });
  expect(gist(receipt)).toEqual(['settled', 'abort', 'opencode_subagent_stopped']);
  await expect.poll(() => app.texts(id)).toContain('Answered: Delegate');
});

test.each([
  [1, 'opencode_mcp_back', 'connected'],
  [2, 'opencode_mcp_down', 'failed'],
])('an MCP server that fails to start %i times ends as %s', async (failures, remark, status) => {
  const { id, calls } = await calling(app, `Query ${failures}`, hungQuery);
  for (let count = 0; count < failures; count++) {
    await writeFile(join(app.project, `refuse-to-start-${count}`), '');
  }
  const backend = await linkTo(app);
  const receipt = await backend.act('skip', await backend.actor(id), { callId: calls[0].id });
  expect(gist(receipt)).toEqual(['settled', 'reconnect', 'reconnect-again', remark]);
  expect(await app.api('/mcp')).toMatchObject({ 'order-db': { status } });
});

test("a restart's open call is no part of the next run, and only Repair closes it", async () => {
  const command = 'echo half done; sleep 600';
  const { id } = await calling(app, 'Before', ['bash', { command }]);
  await expect.poll(async () => (await begun(app, id))[0].state.metadata?.output).toContain('half');
  await app.restart();
  const backend = await linkTo(app);
  expect((await backend.actor(id)).phase).toBe('interrupted');

  app.model.script('After', { calls: [hungTool] });
  await app.send(id, 'After');
  await expect
    .poll(() => backend.updatesOf(id).at(-1)?.calls)
    .toMatchObject([{ tool: 'sync_inventory' }]);
  const running = backend.updatesOf(id).filter(({ phase }) => phase === 'running');
  expect(running.flatMap(({ calls }) => calls.map(({ tool }) => tool))).not.toContain('bash');

  expect(gist(await backend.act('stop', await backend.actor(id)))).toContain('opencode_call_left');
  expect(await outcomes(app, id)).toEqual(['running', 'error']);
  expect(gist(await backend.act('repair', await backend.actor(id)))).toEqual(['settled', 'close']);
  expect((await app.calls(id))[0].state).toMatchObject({
    status: 'error',
    input: { command },
    metadata: { output: 'half done\n' },
  });
});
