import { describe, expect, test } from 'vitest';
import { begun, calling, hungTool, needsPermission, subagent } from '../rig/opencode/scenes.ts';
import { useApp } from '../rig/suite.ts';
import { linkTo } from './opencode-link.ts';

const app = useApp('opencode');
const answering = (path, response) => (url) =>
  url.pathname.endsWith(path) ? response() : undefined;

test('a run in a directory that no tab shows is found, and its subagent is part of it', async () => {
  const task = subagent(app, 'Count the posts', { calls: [hungTool] });
  const id = await app.runIn(app.otherProject, 'Unseen', { calls: [task] });
  const [{ childId }] = await begun(app, id);
  await begun(app, childId);
  const backend = await linkTo(app);

  await backend.readAll([]);
  await expect
    .poll(() => backend.told(id).at(-1)?.calls)
    .toMatchObject([{ tool: 'task', child: { id: childId, calls: [{ tool: 'sync_inventory' }] } }]);
  expect((await backend.readAll([])).map((session) => session.id)).toEqual([id]);
  expect(backend.commands()).toEqual([]);
  await app.abort(id);
});

test('while the stream works, a run is followed with no requests, and a reading takes one', async () => {
  const id = await app.run('First');
  await expect.poll(() => app.status(id)).toBe('idle');
  const backend = await linkTo(app);
  await backend.readAll([id]);
  await expect.poll(() => backend.requests()).toContain('GET /experimental/session');
  await expect.poll(() => backend.told(id).at(-1)?.phase).toBe('idle');

  const echo = { calls: [['bash', { command: 'echo same', timeout: 9000 }]] };
  app.model.script('Loop', echo, echo, echo, { stall: true });
  await app.send(id, 'Loop');
  await expect.poll(() => backend.told(id).at(-1)).toMatchObject({ repeating: true, calls: [] });
  expect(backend.requests().filter((request) => request.endsWith('/message'))).toHaveLength(1);

  backend.sent.length = 0;
  await backend.readAll([id]);
  expect(backend.requests()).toEqual(['GET /session/status']);
  await app.abort(id);
});

test("a command's output is progress, and a prompt queued behind a hung call is not", async () => {
  const hung = await calling(app, 'Quiet', hungTool);
  const command = 'while sleep 0.1; do echo more; done';
  const loud = await calling(app, 'Loud', ['bash', { command, timeout: 600_000 }]);
  const backend = await linkTo(app);
  const before = await backend.actor(hung.id);
  expect(before.progress.at).toBe(hung.calls[0].state.time.start);

  await app.send(hung.id, 'Hello?');
  await expect.poll(() => app.texts(hung.id)).toContain('Hello?');
  const queuedAt = Date.now();
  await expect
    .poll(async () => (await backend.actor(loud.id)).progress.at)
    .toBeGreaterThan(queuedAt);
  expect((await backend.actor(loud.id)).calls).toMatchObject([{ timeoutMs: 600_000 }]);
  expect(await backend.actor(hung.id)).toEqual(before);
  await Promise.all([hung.id, loud.id].map(app.abort));
});

test('a permission that is asked while watching is told of with no reading', async () => {
  const id = await app.run('Ready');
  const backend = await linkTo(app);
  await expect.poll(async () => (await backend.actor(id)).phase).toBe('idle');
  app.model.script('Go live', { calls: [needsPermission] });
  await app.send(id, 'Go live');
  await expect
    .poll(() => backend.told(id).at(-1)?.question?.text.args)
    .toEqual(['bash', 'echo deploy to production']);
  await app.abort(id);
});

test('with no stream, readings follow the run and admit that they cannot see the model', async () => {
  const id = await app.run('Drip', { dripMs: 100 });
  const backend = await linkTo(
    app,
    answering('/event', () => new Response('', { status: 502 })),
  );
  expect(await backend.actor(id)).toMatchObject({
    phase: 'running',
    progress: { observedAt: expect.any(Number) },
    notes: [{ key: 'opencode_no_stream' }],
  });
  await app.abort(id);
  expect((await backend.actor(id)).phase).toBe('idle');
});

describe('a server that answers badly', () => {
  test.each([
    ['/session/status', () => new Response('<!doctype html>'), 'not JSON'],
    ['/session/status', () => Response.json({ ses_1: { type: 'dozing' } }), 'ses_1.type'],
    ['/permission', () => Response.json([{ id: 'per_1' }]), '0.sessionID'],
    ['/message', () => Response.json({}), 'Expected Array'],
  ])('at %s is not understood, and never idle', async (path, response, detail) => {
    const id = await app.run('Nonsense');
    const backend = await linkTo(app, answering(path, response));
    await expect(backend.readAll([id])).rejects.toMatchObject({
      failure: { cause: 'not-understood', detail: expect.stringContaining(detail) },
    });
  });

  test('for one directory leaves the others readable', async () => {
    const [good, bad] = [await app.run('Good'), await app.runIn(app.otherProject, 'Bad')];
    await expect.poll(() => app.status(bad)).toBe('idle');
    const backend = await linkTo(app, ({ searchParams }) =>
      searchParams.get('directory') === app.otherProject
        ? new Response('', { status: 500 })
        : undefined,
    );
    for (const _ of ['first', 'again']) {
      const troubles = (await backend.readAll([good, bad, 'ses_deleted'])).map(
        ({ trouble }) => trouble?.cause,
      );
      expect(troubles).toEqual([undefined, 'server-error']);
    }
  });

  test('with messages that are too large is asked for fewer', async () => {
    const { id } = await calling(app, 'Attachments', hungTool);
    const huge = () => new Response('[]', { headers: { 'content-length': '99000000' } });
    const backend = await linkTo(app, ({ pathname, searchParams }) =>
      pathname.endsWith('/message') && searchParams.get('limit') > 4 ? huge() : undefined,
    );
    expect((await backend.actor(id)).calls).toMatchObject([{ tool: 'sync_inventory' }]);
  });
});
