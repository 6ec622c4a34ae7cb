import { describe, expect, test } from 'vitest';
import { ProfileConnection } from '@/lib/backends/profile/background/connection';
import { tryProfile } from '@/lib/backends/profile/background/trial';
import { diagnose } from '@/lib/model/diagnose';
import { ServerError } from '@/lib/model/failure';
import { checkSource } from '@/lib/profiles/check';
import { runPlan } from '@/lib/watch/actions/plan-runner';
import { HttpClient } from '@/lib/watch/http/http-client';
import { edited } from '../support/profiles.ts';
import { runnerDeps } from '../support/runner.ts';

const thresholdsFor = () => ({ slowMs: 60_000, stuckMs: 120_000 });

/** A profile on a server whose every response is `response(path)`. */
function connect(changes, response) {
  const { profile } = checkSource(edited(changes));
  const sent = [];
  const direct = async ({ method, url, body }) => {
    const path = url.slice(profile.origin.length);
    sent.push([method, path, body].filter(Boolean).join(' '));
    const value = await response(path);
    return value instanceof Response ? value : Response.json(value);
  };
  const http = new HttpClient(profile.origin, { direct, relay: direct });
  const connection = new ProfileConnection(profile, { http, pollSoon() {} });
  const stop = (id) => {
    const request = { action: 'stop', sessionId: id, actorId: id };
    return runPlan({ request, steps: [] }, runnerDeps(connection, request));
  };
  const test = (entry, deps) =>
    tryProfile(profile, entry, { http, thresholdsFor, watched() {}, ...deps });
  return { sent, connection, stop, test };
}

const actorFor = async (response, changes) =>
  (await connect(changes, () => response).connection.read('s')).actors[0];
const failureWith = (key) => ({ failure: { cause: 'not-understood', text: { key } } });

test.each([
  [{ at: 1 }, undefined],
  [{}, true],
])('with the activity %j, a hang is stuck, and unseen: %s', async (activity, isUnseen) => {
  const actor = await actorFor({ status: 'busy', tool: 'bash', ...activity });
  const [now, clock] = [Date.now(), { progressAt: 0 }];
  const options = { now, seenAt: now, inspectedAt: now, blind: [], clock, thresholdsFor };
  expect(diagnose(actor, options)).toMatchObject({ state: 'stuck', reason: 'quiet', isUnseen });
});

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
])('%j is read as %j', async (response, actor) => {
  expect(await actorFor(response)).toMatchObject(actor);
});

test('spaces round a state are ignored', async () => {
  const actor = await actorFor({ status: 'busy' }, { 'states.running': [' busy '] });
  expect(actor.phase).toBe('running');
});

test.each([
  [{ status: 'paused' }, 'profile_trouble_state'],
  [{ status: '500' }, 'profile_trouble_state'],
  [{ state: 'idle' }, 'profile_trouble_no_state'],
])('%j is a failure that names the field', async (response, key) => {
  await expect(actorFor(response)).rejects.toMatchObject(failureWith(key));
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

test('with no last activity in a response, any change in it is progress', async () => {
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
  ])('%j is understood', async (response, changes, phase) => {
    expect((await actorFor(response, changes)).phase).toBe(phase);
  });

  test.each([
    [{ error: 'overloaded' }, map],
    [{ s: { kind: 'busy' } }, map],
    [[], map],
    [null, map],
    [{}, rows],
    [{ all: [{ id: 's' }] }, rows],
  ])('%j is no such list, and so not idle', async (response, changes) => {
    const failure = failureWith('profile_trouble_no_state');
    await expect(actorFor(response, changes)).rejects.toMatchObject(failure);
  });
});

test('a request is sent once, shared, or only during a run, where that will do', async () => {
  const status = [
    { path: '/about/{{id}}', once: true, keep: { team: '$.team' } },
    { path: '/states?team={{team}}', read: { state: "$['{{id}}']", run: '$.run' } },
    { path: '/tool/{{id}}', read: { tool: '$.tool' } },
  ];
  const response = { team: 'R&D', a: 'busy', b: 'idle', tool: 'bash' };
  const { connection, sent } = connect({ status }, () => response);
  const first = await connection.poll(['a', 'b']);
  sent.length = 0;
  expect(await connection.poll(['a', 'b'])).toEqual(first);
  expect(sent).toEqual(['GET /states?team=R%26D', 'GET /tool/a']);
});

test('a session that is not found is offline, and its neighbours are still read', async () => {
  const response = (path) =>
    path.endsWith('gone') ? new Response('', { status: 404 }) : { status: 'busy' };
  expect(await connect({}, response).connection.poll(['gone', '..', 's'])).toMatchObject([
    failureWith('profile_trouble_not_found'),
    failureWith('profile_trouble_bad_value'),
    { actors: [{ phase: 'running' }] },
  ]);
});

describe('a failure', () => {
  const failing = (status) => () => new Response('', { status });
  const throwing = (cause) => () => Promise.reject(new ServerError({ cause }));
  const pollWith = (bad, wanted) =>
    connect({}, (path) => (path.includes('bad') ? bad() : { status: 'busy' })).connection.poll(
      wanted,
    );

  test.each([
    ['not-understood', () => ({ status: 'paused' })],
    ['server-error', failing(500)],
    ['refused', failing(403)],
    ['not-understood', failing(404)],
  ])("of one session (%s, %#) is never the server's", async (cause, bad) => {
    const [first, second] = await pollWith(bad, ['bad', 's']);
    expect([first.failure.cause, second.failure]).toEqual([cause, undefined]);
    expect(await pollWith(bad, ['bad'])).toMatchObject([{ failure: { cause } }]);
  });

  test.each([
    ['unreachable', throwing('unreachable')],
    ['no-answer', throwing('no-answer')],
    ['signed-out', failing(401)],
    ['server-error', failing(502)],
  ])("such as %s is the server's unless a session can be read", async (cause, bad) => {
    await expect(pollWith(bad, ['bad', 'bad2'])).rejects.toMatchObject({ failure: { cause } });
    expect((await pollWith(bad, ['bad', 's'])).map(({ failure }) => failure?.cause)).toEqual([
      cause,
      undefined,
    ]);
  });

  test('that asks for a pause ends the poll', async () => {
    const bad = () => new Response('', { status: 429, headers: { 'retry-after': '9' } });
    await expect(pollWith(bad, ['s', 'bad'])).rejects.toMatchObject({
      failure: { retryAfterMs: 9000 },
    });
  });

  test('of a request for the title changes nothing else, though Test reports it', async () => {
    const status = [
      { path: '/title', once: true, read: { title: '$.title' } },
      { path: '/state', read: { state: '$.status', run: '$.run' } },
    ];
    let title = failing(500);
    const app = connect({ status }, (path) => (path === '/title' ? title() : { status: 'busy' }));
    expect(await app.connection.read('s')).toMatchObject({
      title: 's',
      actors: [{ phase: 'running' }],
    });
    expect((await app.test('s')).failure.status).toBe(500);
    title = () => ({ title: 'Back' });
    expect((await app.connection.read('s')).title).toBe('Back');
  });
});

test('a status POST may take the relay, and a GET that stops is sent on one route only', async () => {
  const { profile } = checkSource(
    edited({ 'status.0.method': 'POST', stop: [{ method: 'GET', path: '/halt', waitS: 1 }] }),
  );
  const sent = [];
  const route =
    (name, reaches) =>
    async ({ method, url }) => {
      sent.push(`${name} ${method} ${new URL(url).pathname}`);
      if (!reaches(method)) throw new ServerError({ cause: 'unreachable' });
      return Response.json({ status: 'busy' });
    };
  const direct = route('direct', () => false);
  const http = new HttpClient(profile.origin, {
    direct,
    relay: route('relay', (method) => method === 'POST'),
  });
  const request = { action: 'stop', sessionId: 's', actorId: 's' };
  await runPlan(
    { request, steps: [] },
    runnerDeps(new ProfileConnection(profile, { http }), request),
  );
  expect(sent.slice(0, 2)).toEqual(['direct POST /api/sessions/s', 'relay POST /api/sessions/s']);
  expect(sent.filter((line) => line.includes('halt'))).toEqual(['relay GET /halt']);
});

describe("the page's own request", () => {
  async function stoppedBy(stop, [method, path, body], running = ['a b', 'c']) {
    const { connection } = connect({ stop: [stop] }, (at) => {
      const id = decodeURIComponent(at.split('/').at(-1));
      return { status: running.includes(id) ? 'busy' : 'idle', run: `run-${id}` };
    });
    await connection.poll(['a b', 'c']);
    const url = new URL(path, 'https://agents.example.com:8443');
    const json = body instanceof FormData ? undefined : body;
    const request = { method, url, json, hasBody: body !== undefined, finished: Promise.resolve() };
    return connection.stopRequests.match(request)?.sessionId;
  }
  const byPath = { path: '/s/{{id}}/stop' };
  const byBody = { path: '/rpc', body: { op: 'stop', id: '{{id}}' } };
  const byQuery = { method: 'GET', path: '/api/sessions/{{id}}?do=stop' };

  test.each([
    [byPath, ['POST', '/s/a%20b/stop?from=page'], 'a b'],
    [byPath, ['POST', '/s/%63/stop', {}], 'c'],
    [byBody, ['POST', '/rpc', { id: 'c', op: 'stop' }], 'c'],
    [byQuery, ['GET', '/api/sessions/c?do=stop'], 'c'],
    [{ path: '/runs/{{run}}/cancel' }, ['POST', '/runs/run-c/cancel'], 'c'],
  ])('for %j, as %j, is a Stop of %s', async (stop, request, id) => {
    expect(await stoppedBy(stop, request)).toBe(id);
  });

  test.each([
    ['another method', byPath, ['GET', '/s/c/stop']],
    ['a longer path', byPath, ['POST', '/s/c/stop/all']],
    ['a prompt to the same path', byPath, ['POST', '/s/c/stop', { text: 'Hello' }]],
    ['a form to the same path', byPath, ['POST', '/s/c/stop', new FormData()]],
    ['another command', byBody, ['POST', '/rpc', { op: 'prompt', id: 'c' }]],
    [
      'a prompt in a further field',
      byBody,
      ['POST', '/rpc', { op: 'stop', id: 'c', text: 'Do this' }],
    ],
    ['the status request', byQuery, ['GET', '/api/sessions/c']],
    [
      'a stop that is also the status request',
      { method: 'GET', path: '/api/sessions/{{id}}' },
      ['GET', '/api/sessions/c'],
    ],
    ['a stop of an earlier run', { path: '/runs/{{run}}/cancel' }, ['POST', '/runs/old/cancel']],
    ['a stop that could mean either session', { path: '/interrupt' }, ['POST', '/interrupt']],
  ])('is no Stop if it is %s', async (_, stop, request) => {
    expect(await stoppedBy(stop, request)).toBeUndefined();
  });

  test('is no Stop of an idle session, as when a page cancels ahead of each prompt', async () => {
    expect(await stoppedBy(byPath, ['POST', '/s/c/stop'], [])).toBeUndefined();
  });

  test('is looked for only on the paths of the stops, and given the longest waitS', () => {
    const { paths, graceMs } = connect({ 'stop.1.waitS': 20 }).connection.stopRequests;
    expect(paths).toEqual(['/api/sessions/*/cancel*', '/api/kill*']);
    expect(graceMs).toBeGreaterThan(20_000);
  });
});

test.each([
  [10, 'working'],
  [90, 'slow'],
  [150, 'stuck'],
])(
  "Test calls a run that has been quiet for %i s %s, by the user's thresholds",
  async (quietS, state) => {
    const app = connect({}, () => ({ status: 'busy', at: Date.now() - quietS * 1000 }));
    expect((await app.test('s')).actor.diagnosis.state).toBe(state);
  },
);

test("where activity has no time, Test goes on from the overlay's clock until there is a change", async () => {
  let tokens = 1;
  const app = connect({}, () => ({ status: 'busy', tokens }));
  const [actor] = (await app.connection.read('s')).actors;
  const diagnosis = { state: 'stuck', quietSince: Date.now() - 150_000 };
  const watched = () => ({ actors: [{ ...actor, diagnosis }] });
  expect((await app.test('s', { watched })).actor.diagnosis.state).toBe('stuck');
  tokens++;
  expect((await app.test('s', { watched })).actor.diagnosis.state).toBe('working');
});

test('Test promises no further try of a server that is down', async () => {
  const app = connect({}, () => Promise.reject(new ServerError({ cause: 'no-answer' })));
  expect((await app.test('s')).failure.text.key).toBe('profile_test_no_answer');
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

test('Test shows the response even when it is misread, and takes no foreign address', async () => {
  const app = connect({}, () => ({ status: 'paused' }));
  expect(await app.test('https://agents.example.com:8443/chat/s')).toMatchObject({
    ...failureWith('profile_trouble_state'),
    exchanges: [{ response: expect.stringContaining('"status": "paused"') }],
  });
  const foreign = await app.test('https://example.org/chat/s');
  expect(foreign.failure.text.key).toBe('profile_test_no_session');
  expect(app.sent).toEqual(['GET /api/sessions/s']);
});

describe('version 2', () => {
  test.each([
    [['task'], 'running'],
    [[], 'idle'],
  ])('the list %j is %s', async (status, phase) => {
    const changes = { version: 2, states: { notEmpty: 'running' } };
    expect((await actorFor({ status }, changes)).phase).toBe(phase);
  });

  test.each([
    [true, { text: 'Which?' }],
    [false, undefined],
  ])('with always: %s, a question at rest is %j', async (always, question) => {
    const changes = { version: 2, 'status.1': { path: '/q', always, read: { question: '$.q' } } };
    const actor = await actorFor({ status: 'idle', q: 'Which?' }, changes);
    expect([actor.phase, actor.question]).toEqual(['idle', question]);
  });

  const listing = (all) =>
    connect({ version: 2, list: { path: '/all', ids: '$.running' } }, (path) =>
      path === '/all' ? all : { status: 'busy' },
    ).connection;

  test.each([[['a', 7]], [{ a: {}, 7: {} }]])('the sessions in %j need no tab', async (running) => {
    const sessions = await listing({ running }).poll(['shown']);
    expect(sessions.map(({ id }) => id).sort()).toEqual(['7', 'a', 'shown']);
  });

  test('a list that fails takes no session with it, and is never "nothing runs"', async () => {
    const failing = () => listing(new Response('', { status: 500 }));
    const actor = { phase: 'running', notes: [{ key: 'profile_list_failed' }] };
    expect(await failing().poll(['s'])).toMatchObject([{ actors: [actor] }]);
    await expect(failing().poll([])).rejects.toMatchObject({ failure: { status: 500 } });
  });

  test('a long list says how many are unread, and running ones make room for them', async () => {
    const connection = listing({ running: Array.from({ length: 45 }, (_, id) => id) });
    const first = await connection.poll([]);
    expect(first[0].actors[0].notes).toEqual([{ key: 'profile_list_too_long', args: ['15'] }]);
    const second = await connection.poll(first.map(({ id }) => id));
    expect([second.length, second[0].actors[0].notes]).toEqual([45, undefined]);
  });

  test('a list or a stop that is not found is named, and the session is not blamed', async () => {
    const app = connect(
      { version: 2, list: { path: '/all', ids: '$' }, stop: [{ path: '/halt', waitS: 1 }] },
      (path) => (path.endsWith('/s') ? { status: 'busy' } : new Response('', { status: 404 })),
    );
    const named = (field) => ({ key: 'profile_trouble_rejected', args: [field, '404'] });
    expect((await app.test('s')).failure.text).toEqual(named('list'));
    expect((await app.stop('s')).steps[0].failure.text).toEqual(named('stop[0]'));
  });

  test('a state that should be a list, and is not, says so', async () => {
    const reading = actorFor({ status: 1 }, { version: 2, states: { notEmpty: 'running' } });
    await expect(reading).rejects.toMatchObject(failureWith('profile_trouble_not_list'));
  });

  test("the app's own stop is seen by its request, whatever the body", async () => {
    const changes = { version: 2, appStop: { path: '/ui/{{id}}/halt' } };
    const { connection } = connect(changes, () => ({ status: 'busy' }));
    await connection.poll(['s']);
    const sent = (path) => ({
      method: 'POST',
      url: new URL(path, 'https://agents.example.com:8443'),
      json: { at: 1 },
      hasBody: true,
      finished: Promise.resolve(),
    });
    expect(connection.stopRequests.paths).toContain('/ui/*/halt*');
    expect(connection.stopRequests.match(sent('/ui/s/halt'))).toEqual({ sessionId: 's' });
    expect(connection.stopRequests.match(sent('/ui/other/halt'))).toBeUndefined();
  });
});
