import { describe, expect, test } from 'vitest';
import { ProfileConnection } from '@/lib/backends/profile/background/connection';
import { tryProfile } from '@/lib/backends/profile/background/trial';
import { runPlan } from '@/lib/background/actions/plan-runner';
import { HttpClient } from '@/lib/background/http/http-client';
import { checkSource } from '@/lib/profiles/check';
import { edited } from '../support/profiles.ts';
import { runnerDeps } from '../support/runner.ts';

/** A profile on a server whose every answer is `answer(path)`. */
function connect(changes, answer) {
  const { profile } = checkSource(edited(changes));
  const sent = [];
  const direct = async ({ method, url, body }) => {
    const path = url.slice(profile.origin.length);
    sent.push([method, path, body].filter(Boolean).join(' '));
    const value = answer(path);
    return value instanceof Response ? value : Response.json(value);
  };
  const server = new HttpClient(profile.origin, { direct });
  const connection = new ProfileConnection(profile, server);
  const stop = (id) => {
    const request = { action: 'stop', sessionId: id, actorId: id };
    return runPlan({ request, steps: [] }, runnerDeps(connection, request));
  };
  return { sent, connection, stop, test: (entry) => tryProfile(profile, server, entry) };
}

const actorFor = async (answer, changes) =>
  (await connect(changes, () => answer).connection.read('s')).actors[0];
const troubleWith = (key) => ({ failure: { cause: 'not-understood', text: { key } } });

test.each([
  [
    { status: 'busy', run: 7, tool: 'bash' },
    { phase: 'running', runId: '7', calls: [{ tool: 'bash' }] },
  ],
  [{ status: 'asking' }, { phase: 'running', question: { text: { key: 'profile_asking' } } }],
  [
    { status: null, tool: 'left over' },
    { phase: 'idle', calls: [] },
  ],
  [{ status: 500 }, { phase: 'failed' }],
])('%j is read as %j', async (answer, actor) => {
  expect(await actorFor(answer)).toMatchObject(actor);
});

test.each([
  [{ status: 'paused' }, 'profile_trouble_state'],
  [{ status: '500' }, 'profile_trouble_state'],
  [{ state: 'idle' }, 'profile_trouble_no_state'],
])('%j is trouble that names the field', async (answer, key) => {
  await expect(actorFor(answer)).rejects.toMatchObject(troubleWith(key));
});

test.each([1_700_000_000, 1_700_000_000_000, '1700000000', '2023-11-15T06:13:20+08:00'])(
  'the last activity %j is a time',
  async (at) => {
    expect((await actorFor({ status: 'busy', at })).progress).toEqual({ at: 1_700_000_000_000 });
  },
);

test('a counter, or a time with no zone, shows progress by changing', async () => {
  const progress = async (at) =>
    (await actorFor({ status: 'busy', at, now: Math.random() })).progress;
  expect(await progress(41)).toEqual(await progress(41));
  expect(await progress(41)).not.toEqual(await progress(42));
  expect(await progress('2023-11-15T06:13:20')).toEqual({ mark: expect.any(String) });
});

test('with no last activity in an answer, any change in it is progress', async () => {
  const progress = async (tokens) => (await actorFor({ status: 'busy', tokens })).progress;
  expect(await progress(1)).not.toEqual(await progress(2));
});

test('a pending question is needs-you, and an empty list of them is not', async () => {
  const changes = { 'status.0.read.question': '$.asks' };
  const question = async (asks) => (await actorFor({ status: 'busy', asks }, changes)).question;
  expect([await question('Deploy?'), await question([])]).toEqual([{ text: 'Deploy?' }, undefined]);
});

describe('where idle sessions are left out of a list', () => {
  const listed = (state, running = ['busy']) => ({
    'status.0.read.state': state,
    states: { running, unlisted: 'idle' },
  });
  const [map, rows] = [listed("$['{{id}}'].type"), listed("$.all[?@.id=='{{id}}'].type")];
  const ids = listed("$.ids[?@=='{{id}}']", ['{{id}}']);

  test.each([
    [{ s: { type: 'busy' } }, map, 'running'],
    [{ other: { type: 'busy' } }, map, 'idle'],
    [{}, map, 'idle'],
    [{ all: [] }, rows, 'idle'],
    [{ ids: ['other', 's'] }, ids, 'running'],
    [{ ids: ['other'] }, ids, 'idle'],
  ])('%j is understood', async (answer, changes, phase) => {
    expect((await actorFor(answer, changes)).phase).toBe(phase);
  });

  test.each([
    [{ error: 'overloaded' }, map],
    [{ s: { kind: 'busy' } }, map],
    [[], map],
    [null, map],
    [{}, rows],
    [{ all: [{ id: 's' }] }, rows],
  ])('%j is no such list, and so not idle', async (answer, changes) => {
    const failure = troubleWith('profile_trouble_no_state');
    await expect(actorFor(answer, changes)).rejects.toMatchObject(failure);
  });
});

test('a request is sent once, shared, or only during a run, where that will do', async () => {
  const status = [
    { path: '/about/{{id}}', once: true, keep: { team: '$.team' } },
    { path: '/states?team={{team}}', read: { state: "$['{{id}}']", run: '$.run' } },
    { path: '/tool/{{id}}', read: { tool: '$.tool' } },
  ];
  const answer = { team: 'R&D', a: 'busy', b: 'idle', tool: 'bash' };
  const { connection, sent } = connect({ status }, () => answer);
  const first = await connection.poll(['a', 'b']);
  sent.length = 0;
  expect(await connection.poll(['a', 'b'])).toEqual(first);
  expect(sent).toEqual(['GET /states?team=R%26D', 'GET /tool/a']);
});

test('a session that is not found is offline, and its neighbours are still read', async () => {
  const answer = (path) =>
    path.endsWith('gone') ? new Response('', { status: 404 }) : { status: 'busy' };
  expect(await connect({}, answer).connection.poll(['gone', '..', 's'])).toMatchObject([
    troubleWith('profile_trouble_not_found'),
    troubleWith('profile_trouble_bad_value'),
    { actors: [{ phase: 'running' }] },
  ]);
});

test('stop requests go in order, and only until the run has ended', async () => {
  const stopEndedBy = async (last) => {
    let status = 'busy';
    const { stop, sent } = connect({}, (path) => {
      if (path.endsWith(last)) status = 'idle';
      return /cancel|kill/.test(path) ? new Response('OK') : { status, run: 7 };
    });
    const { outcome, steps } = await stop('a/b');
    expect(steps.flatMap(({ failure }) => failure ?? [])).toEqual([]);
    return [outcome, ...sent.filter((line) => !line.startsWith('GET'))];
  };
  const [cancel, kill] = ['POST /api/sessions/a%2Fb/cancel', 'PUT /api/kill {"of":["a/b",7]}'];
  expect(await Promise.all(['cancel', 'kill', 'never'].map(stopEndedBy))).toEqual([
    ['settled', cancel],
    ['settled', cancel, kill],
    ['still-running', cancel, kill],
  ]);
});

test('Test shows the answer even when it is misread, and takes no foreign address', async () => {
  const app = connect({}, () => ({ status: 'paused' }));
  expect(await app.test('https://agents.example.com:8443/chat/s')).toMatchObject({
    ...troubleWith('profile_trouble_state'),
    exchanges: [{ answer: expect.stringContaining('"status": "paused"') }],
  });
  const foreign = await app.test('https://example.org/chat/s');
  expect(foreign.failure.text.key).toBe('profile_test_no_session');
  expect(app.sent).toEqual(['GET /api/sessions/s']);
});
