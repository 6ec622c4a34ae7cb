import { describe, expect, test } from 'vitest';
import { advance } from '@/lib/model/clock';
import { diagnose } from '@/lib/model/diagnose';
import { begun, calling, hungTool, needsPermission, subagent } from '../rig/opencode/scenes.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { linkTo } from './opencode-link.ts';

const app = useApp('opencode');
const responding = (path, response) => (url) =>
  url.pathname.endsWith(path) ? response() : undefined;

test('a run in a directory that no tab shows is found, and its subagent is part of it', async () => {
  const task = subagent(app, 'Count the posts', { calls: [hungTool] });
  const id = await app.runIn(app.otherProject, 'Unseen', { calls: [task] });
  const [{ childId }] = await begun(app, id);
  await begun(app, childId);
  const backend = await linkTo(app);

  await backend.readAll([]);
  await expect
    .poll(() => backend.updatesOf(id).at(-1)?.calls)
    .toMatchObject([{ tool: 'task', child: { id: childId, calls: [{ tool: 'sync_inventory' }] } }]);
  expect((await backend.readAll([])).map((session) => session.id)).toEqual([id]);
  expect(backend.commands()).toEqual([]);
  await app.abort(id);
});

test('while the stream works, a run is followed with no requests, and a poll takes one', async () => {
  const id = await app.run('First');
  await expect.poll(() => app.status(id)).toBe('idle');
  const backend = await linkTo(app);
  await backend.readAll([id]);
  await expect.poll(() => backend.requests()).toContain('GET /experimental/session');
  await expect.poll(() => backend.updatesOf(id).at(-1)?.phase).toBe('idle');

  const echo = { calls: [['bash', { command: 'echo same', timeout: 9000 }]] };
  app.model.script('Loop', echo, echo, echo, { stall: true });
  await app.send(id, 'Loop');
  await expect
    .poll(() => backend.updatesOf(id).at(-1))
    .toMatchObject({ loop: { rounds: 3 }, calls: [] });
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
  const stopWarning = { text: { key: 'opencode_queued_warning', args: [] } };
  expect(await backend.actor(hung.id)).toEqual({ ...before, stopWarning });
  await Promise.all([app.abort(hung.id), app.abort(loud.id)]);
});

test('a permission that is asked while watching is told of with no poll', async () => {
  const id = await app.run('Ready');
  const backend = await linkTo(app);
  await expect.poll(async () => (await backend.actor(id)).phase).toBe('idle');
  app.model.script('Go live', { calls: [needsPermission] });
  await app.send(id, 'Go live');
  await expect
    .poll(() => backend.updatesOf(id).at(-1)?.question?.text.args)
    .toEqual(['bash', 'echo deploy to production']);
  await app.abort(id);
});

test('with no stream, polls follow the run and admit that they cannot see the model', async () => {
  const id = await app.run('Drip', { dripMs: 100 });
  const backend = await linkTo(
    app,
    responding('/event', () => new Response('', { status: 502 })),
  );
  expect(await backend.actor(id)).toMatchObject({
    phase: 'running',
    progress: { observedAt: expect.any(Number) },
    notes: [{ key: 'opencode_no_stream' }],
  });
  await app.abort(id);
  expect((await backend.actor(id)).phase).toBe('idle');
});

const failing = (status) => () => new Response('', { status });
const noStream = responding('/event', failing(502));

/** The real stream, with an event in it that can't be read. */
const garbledStream = (url) =>
  url.pathname.endsWith('/event')
    ? fetch(url).then((response) => {
        const bad = new TextEncoder().encode('data: {"payload":{"type":"message.part.delta"}}\n\n');
        let isSent = false;
        const insert = new TransformStream({
          transform(chunk, controller) {
            controller.enqueue(chunk);
            if (!isSent) controller.enqueue(bad);
            isSent = true;
          },
        });
        return new Response(response.body.pipeThrough(insert), response);
      })
    : undefined;

describe.each([
  ['a stream', undefined],
  ['no stream', noStream],
  ['an unreadable event', garbledStream],
])('with %s, a read', (_, tamper) => {
  /** Judges by reads alone, as the core does before an alarm, with a threshold of 1 s. */
  async function watch(id) {
    const backend = await linkTo(app, tamper);
    await backend.readAll([id]);
    const thresholdsFor = () => ({ slowMs: 1000, stuckMs: 1000 });
    let clock;
    return async () => {
      const [actor] = (await backend.readFresh(id)).actors;
      const now = Date.now();
      clock = advance(clock, actor, now);
      return diagnose(actor, {
        now,
        seenAt: now,
        inspectedAt: now,
        blind: [],
        clock,
        thresholdsFor,
      }).state;
    };
  }

  test('never shows a model that writes or a command that prints as quiet, but a hung call', async () => {
    const printing = (command) => ({
      calls: [['bash', { command: `${command}; while sleep 0.2; do echo ok; echo on; done` }]],
    });
    const healthy = [
      await app.run('Write', { dripMs: 200 }),
      await app.run('Print', printing('true')),
      await app.run('Print more than is kept', printing('yes "ok\non" | head -20000')),
    ];
    await Promise.all(
      healthy
        .slice(1)
        .map((id) =>
          expect.poll(async () => (await app.calls(id))[0]?.state.metadata?.output).toContain('ok'),
        ),
    );
    const reads = await Promise.all(healthy.map(watch));
    const states = new Set();
    for (const round of [1, 2]) {
      const readHung = await watch((await calling(app, `Hang ${round}`, hungTool)).id);
      await until('the hung call is stuck', async () => {
        for (const [index, read] of reads.entries()) states.add(`${index} ${await read()}`);
        return (await readHung()) === 'stuck';
      });
    }
    expect([...states]).toEqual(['0 working', '1 working', '2 working']);
  });
});

describe('a server that responds badly', () => {
  test.each([
    ['/session/status', () => new Response('<!doctype html>'), 'not JSON'],
    ['/session/status', () => Response.json({ error: { type: 'overloaded' } }), 'error'],
    ['/message', () => Response.json({}), 'Expected Array'],
  ])('at %s is not understood, and never idle', async (path, response, detail) => {
    const id = await app.run('Nonsense');
    const backend = await linkTo(app, responding(path, response));
    expect(await backend.readAll([id])).toMatchObject([
      { failure: { cause: 'not-understood', detail: expect.stringContaining(detail) } },
    ]);
  });

  test('to everything is offline as a whole, though its stream still works', async () => {
    const { id } = await calling(app, 'Outage', hungTool);
    const backend = await linkTo(app);
    await backend.readAll([id]);
    backend.fail(failing(502));
    await expect(backend.readAll([id])).rejects.toMatchObject({ failure: { status: 502 } });
  });

  test.each([
    [
      'its directory',
      (_, url) => url.searchParams.get('directory') === app.otherProject && failing(500)(),
      500,
    ],
    ['its messages', (id, url) => url.pathname === `/session/${id}/message` && failing(404)(), 404],
  ])('for %s takes one running session offline alone, and back', async (_, tamper, status) => {
    const good = (await calling(app, 'Good', hungTool)).id;
    const bad = await app.runIn(app.otherProject, 'Bad', { stall: true });
    const backend = await linkTo(app, noStream);
    const failures = async () =>
      (await backend.readAll([good, bad, 'ses_deleted'])).map(({ failure }) => failure?.status);
    expect(await failures()).toEqual([undefined, undefined]);
    backend.fail((url) => noStream(url) ?? (tamper(bad, url) || undefined));
    for (const _ of ['first', 'again']) expect(await failures()).toEqual([undefined, status]);
    backend.fail(noStream);
    expect(await failures()).toEqual([undefined, undefined]);
  });

  test('with a status that is not known takes only that session offline', async () => {
    const [good, odd] = [
      await app.run('Good', { stall: true }),
      await app.run('Odd', { stall: true }),
    ];
    const statuses = () => Response.json({ [good]: { type: 'busy' }, [odd]: { type: 'dozing' } });
    const backend = await linkTo(app, responding('/session/status', statuses));
    const [first, second] = await backend.readAll([good, odd]);
    expect([first.failure, first.actors[0].phase]).toEqual([undefined, 'running']);
    expect(second.failure.text).toEqual({ key: 'opencode_unknown_status', args: ['dozing'] });
  });

  test.each(['/global/health', '/experimental/session', '/mcp'])(
    'at %s loses only a detail',
    async (path) => {
      const { id } = await calling(app, 'Detail', hungTool);
      const backend = await linkTo(app, responding(path, failing(500)));
      expect(await backend.actor(id)).toMatchObject({
        calls: [{ tool: 'sync_inventory' }],
        notes: [],
      });
    },
  );

  test('to the list of permissions leaves a run unjudged, and stoppable', async () => {
    const { id } = await calling(app, 'Unlisted', hungTool);
    const backend = await linkTo(app, responding('/permission', failing(500)));
    const actor = await backend.actor(id);
    expect(actor).toMatchObject({
      progress: { observedAt: 0 },
      notes: [{ key: 'opencode_no_requests' }],
    });
    expect((await backend.act('stop', actor)).outcome).toBe('settled');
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
