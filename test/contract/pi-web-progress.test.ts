import { expect, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { bash } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';

const settings = {
  compaction: { keepRecentTokens: 1 },
  retry: { baseDelayMs: 50_000, provider: { maxRetries: 0 } },
};
const pi = useApp('pi-web', { settings });

const actorOf = async (reading) => (await reading).actors[0];
const failing = (pattern) => (request) =>
  pattern.test(request.url) ? Response.json({ error: 'broken' }, { status: 500 }) : undefined;

test.each(
  [
    ['quick calls between silences', ...Array(30).fill({ ...bash('date +%N'), thinkMs: 1000 })],
    [
      'output whose tail stays the same',
      bash('yes ok | head -2500; while sleep 1; do echo ok; done'),
    ],
    ['a reply that drips', { dripMs: 1000 }],
  ].map(([name, ...turns]) => [name, turns]),
)('inspections with no stream between them show progress: %s', async (name, turns) => {
  const id = await pi.run(name, ...turns);
  const link = await connect(api, pi);
  const marks = new Set();
  await until('it has moved three times', async () => {
    const { progress } = await actorOf(link.inspect(id));
    expect(progress.observedAt).toBeGreaterThan(0);
    return marks.add(progress.mark).size > 3;
  });
});

test.each([
  ['a call that has printed', bash('echo once; sleep 3600'), ({ calls }) => calls.length > 0],
  ['a reply that has stalled', { text: 'Let me', stall: true }, () => true],
])('inspections find no progress in a hang: %s', async (name, turn, hasBegun) => {
  const id = await pi.run(name, turn);
  const link = await connect(api, pi);
  const { progress } = await until('it has been quiet for a second', async () => {
    const actor = await actorOf(link.read(id));
    const since = Date.now();
    await until('a second passes', () => Date.now() - since > 1000);
    const later = await actorOf(link.read(id));
    return hasBegun(later) && later.progress.mark === actor.progress.mark && later;
  });
  for (let look = 0; look < 3; look++) {
    expect((await actorOf(link.inspect(id))).progress).toEqual(progress);
  }
});

test('a retry that began before the stream opened is a wait', async () => {
  const id = await pi.run('Rate limited', { status: 429, message: 'slow down' });
  await until('the model has failed', async () => (await pi.transcript(id)).at(-1).errorMessage);
  const { wait } = await actorOf((await connect(api, pi)).read(id));
  expect(wait.reason.args.join()).toContain('slow down');
  expect(wait.until).toBeGreaterThan(Date.now());
});

test('a long run is read in bounded size, and a shorter one has its id found', async () => {
  const [large] = bash('head -c 50000 /dev/zero | tr "\\0" x').calls;
  const turns = (count, turn) => [...Array(count).fill(turn), bash('sleep 3600')];
  const long = await pi.run('Long', ...turns(44, { calls: Array(4).fill(large) }));
  const short = await pi.run('Short', ...turns(30, bash('true')));
  for (const id of [long, short]) {
    await until(
      'it hangs',
      async () => {
        const { context } = await pi.api(`/sessions/${id}/context?tail=1`);
        return JSON.stringify(context).includes('sleep 3600');
      },
      { timeoutMs: 90_000, everyMs: 500 },
    );
  }

  let length = 0;
  const link = await connect(api, pi, ({ url }) =>
    url.includes('/context')
      ? fetch(url).then(async (response) => {
          length += (await response.clone().text()).length;
          return response;
        })
      : undefined,
  );
  const [session, other] = [await link.read(long), await link.read(short)];
  expect([session.failure, session.actors[0].calls[0].tool]).toEqual([undefined, 'bash']);
  expect(other.actors[0].runId).toBe(
    String((await pi.transcript(short)).find(({ role }) => role === 'user').timestamp),
  );
  expect(await link.stop(stopRequest(session))).toMatchObject({ outcome: 'settled' });
  expect(length).toBeLessThan(10_000_000);
});

test('a session that cannot be read is offline alone, and details are optional', async () => {
  const broken = await pi.run('Broken', bash('sleep 3600'));
  const sound = await pi.run('Sound', bash('sleep 3600'));
  const fault = failing(new RegExp(`${broken}/context|/api/sessions$|/api/plugins`));
  const sessions = await (await connect(api, pi, fault)).readAll([]);
  expect(sessions).toMatchObject([
    { id: broken, failure: { status: 500 }, actors: [{ phase: 'running' }] },
    { id: sound, title: 'Sound', actors: [{ calls: [{ tool: 'bash' }] }] },
  ]);
  expect(sessions[1].failure).toBeUndefined();
});

test('sessions that start together get their titles', async () => {
  const link = await connect(api, pi);
  const names = ['First', 'Second', 'Third', 'Fourth'];
  const starting = Promise.all(names.map((name) => pi.run(name, bash('sleep 3600'))));
  await expect
    .poll(async () => (await link.readAll([])).map(({ title }) => title).sort())
    .toEqual(names.toSorted());
  await starting;
});

test('neither a poll nor an inspection loads an idle session', async () => {
  const id = await pi.run('Cold');
  await until('it ends', async () => !(await pi.isRunning(id)));
  await pi.kill();
  await pi.start();
  const link = await connect(api, pi);
  expect((await actorOf(link.read(id))).phase).toBe('idle');
  expect((await actorOf(link.inspect(id))).phase).toBe('idle');
  expect(await pi.api(`/agent/${id}`)).toEqual({ running: false });
});

test("a call first seen under way counts from its own start, not from the model's", async () => {
  const askedAt = Date.now();
  const id = await pi.run('Slow model', { ...bash('sleep 3600'), thinkMs: 4000 });
  await until('the call begins', async () =>
    (await pi.transcript(id)).some(({ role }) => role === 'assistant'),
  );
  const seenAt = Date.now();
  const { calls, progress } = await actorOf((await connect(api, pi)).read(id));
  expect(calls[0].startedAt).toBeGreaterThan(askedAt + 3900);
  expect(calls[0].startedAt).toBeLessThanOrEqual(seenAt);
  expect(progress.at).toBe(calls[0].startedAt);
});
