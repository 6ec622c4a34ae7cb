import { describe, expect, test, vi } from 'vitest';
import { minute, second } from '@/lib/model/time';
import { bash, call, hangs, prints } from './harness/agent.ts';
import { answer, refuse, swallow, when } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

const html = { 'content-type': 'text/html' };
const isPoll = ({ path, from }) => path.endsWith('/running') && from === 'worker';
const isStream = ({ path }) => path.endsWith('/events');

function breakOff(_request, reply) {
  reply.head(200, {});
  reply.write('{"runn');
  reply.destroy();
}

function endless(_request, reply) {
  reply.head(200, {});
  const timer = setInterval(() => reply.write(' '.repeat(1 << 20)), 10);
  reply.onClose(() => clearInterval(timer));
}

test.each([
  ['no response', swallow, { cause: 'no-answer' }],
  ['a refused connection', refuse, { cause: 'unreachable' }],
  ['a body that breaks off', breakOff, { cause: 'unreachable' }],
  ['401', answer(401, {}), { cause: 'signed-out' }],
  ['403', answer(403), { cause: 'refused', status: 403 }],
  ['429', answer(429, '', { 'retry-after': 1 }), { cause: 'rate-limited' }],
  ['502', answer(502, '<h1>Bad Gateway</h1>', html), { cause: 'server-error', detail: '' }],
  ['a redirect', answer(302, '', { location: '/login' }), { cause: 'redirected' }],
  ['a page', answer(200, '<!doctype html>', html), { cause: 'not-understood', detail: 'not JSON' }],
  [
    'a wrong field',
    answer(200, { runningSessionIds: null }),
    { cause: 'not-understood', detail: expect.stringContaining('runningSessionIds') },
  ],
  ['a declared 100 MB', answer(200, ' ', { 'content-length': 1e8 }), { cause: 'too-large' }],
  ['a body without end', endless, { cause: 'too-large' }],
])('%s is offline with its cause, never idle or stuck, and passes', async (_, fault, failure) => {
  const { watch, network, app } = useWorld();
  const { tab } = await watch('Faults', hangs);
  network.fault = fault;
  await until(() => tab.state === 'offline');
  expect(tab.server.failure).toMatchObject(failure);

  network.fault = undefined;
  await until(() => tab.state === 'working');
  expect([tab.states, app.commands()]).toEqual([['working', 'offline', 'working'], []]);
});

describe('back-off', () => {
  const gapsBetween = (requests) =>
    requests.slice(1).map(({ sentAt }, at) => Math.round((sentAt - requests[at].sentAt) / second));

  test('polls of a failing server thin out to two a minute, and recover at once', async () => {
    const { watch, network } = useWorld();
    const { tab } = await watch('Outage', hangs);
    network.fault = answer(502);
    network.requests = [];
    await pass(2.5 * minute);
    expect(gapsBetween(network.requests.filter(isPoll))).toEqual([2, 4, 8, 16, 30, 30, 30]);

    network.fault = undefined;
    await tab.command('pollNow');
    await until(() => tab.state === 'working', second);
    network.requests = [];
    await pass(20 * second);
    expect(gapsBetween(network.requests.filter(isPoll))).toEqual([6, 6]);
  });

  test("a server's Retry-After holds, even against the user's Retry", async () => {
    const { watch, network } = useWorld();
    const { tab } = await watch('Limited', hangs);
    network.fault = answer(429, '', { 'retry-after': 90 });
    await until(() => tab.state === 'offline');
    network.fault = undefined;
    network.requests = [];
    await tab.command('pollNow');
    await pass(85 * second);
    expect(network.requests).toEqual([]);
    await until(() => tab.state === 'working', 10 * second);
  });
});

describe('time that nobody watched', () => {
  test('an outage is not counted as silence, and the clock goes on after it', async () => {
    const { watch, network, setSite } = useWorld();
    await setSite({ stuckS: 60 });
    const { tab } = await watch('Hung', hangs);
    await pass(30 * second);
    network.fault = refuse;
    await pass(10 * minute);
    network.fault = undefined;
    await until(() => tab.state === 'working');
    expect(await until(() => tab.state === 'stuck')).toBeGreaterThan(20 * second);
  });

  test('a stream that dies silently does not make a busy session stuck', async () => {
    const { watch, network, setSite } = useWorld();
    await setSite({ stuckS: 20 });
    let isDead = false;
    const dying = (_request, reply, forward) =>
      forward({ write: (text) => isDead || reply.write(text) });
    network.fault = when(isStream, dying, 1);
    const { tab } = await watch('Prints', prints);
    isDead = true;
    await pass(2 * minute);
    expect(network.requests.filter(isStream).length).toBeGreaterThan(1);
    expect([tab.state, tab.states.includes('stuck')]).toEqual(['working', false]);
  });

  test('nor does a proxy that lets no stream through', async () => {
    const { watch, network, setSite } = useWorld();
    await setSite({ stuckS: 20 });
    network.fault = when(isStream, swallow);
    const { tab } = await watch('Prints', prints);
    await pass(5 * minute);
    expect(tab.states).not.toContain('stuck');
  });
});

test.each([-10, 10])("a server's clock that is %i min off changes no time", async (minutes) => {
  const { app, open } = useWorld();
  app.clockOffMs = minutes * minute;
  const session = app.run('Skewed', call('bash', { command: 'sleep 240', timeout: 240 }));
  await pass(minute);
  const tab = open(session);
  await until(() => tab.view);

  const { state, until: limitAt, quietSince } = tab.view.actors[0].diagnosis;
  expect(state).toBe('working');
  expect(Math.abs(quietSince - session.run.startedAt)).toBeLessThan(2 * second);
  expect(Math.abs(limitAt - session.run.startedAt - 240 * second)).toBeLessThan(2 * second);
});

test('a server that only a tab can reach is watched and stopped through it', async () => {
  const { watch, network } = useWorld();
  network.fault = when(({ from }) => from === 'worker', refuse);
  const { session, tab } = await watch('Behind a certificate', hangs);
  expect(tab.server.isRelayed).toBe(true);
  await tab.forceStop();
  await until(() => tab.view.receipt);
  expect([tab.view.receipt.outcome, session.isRunning]).toEqual(['settled', false]);
});

test('a session that cannot be read is offline alone, and keeps its clock and its stop', async () => {
  const { watch, network, setSite, browser } = useWorld();
  await setSite({ stuckS: 30 });
  const { session: broken, tab } = await watch('Broken', hangs);
  const { tab: other } = await watch('Sound', prints);
  await until(() => tab.state === 'stuck');
  const { quietSince } = tab.view.actors[0].diagnosis;

  network.fault = when(
    ({ path, method }) => method === 'GET' && path.includes(broken.id),
    answer(500),
  );
  browser.endWorker();
  await pass(minute);
  expect(other.states).toEqual(['working']);
  expect(tab.states).not.toContain('idle');
  expect(tab.view.actors[0].diagnosis.quietSince).toBeLessThan(quietSince + 10 * second);

  await tab.forceStop();
  await until(() => !broken.isRunning, 10 * second);
});

test('a read that only adds detail may fail, and changes nothing else', async () => {
  const { watch, network, setSite, history } = useWorld();
  await setSite({ stuckS: 30 });
  const details = ['/api/sessions', '/api/plugins', '/api/app-update'];
  network.fault = when(({ path }) => details.includes(path), answer(500));
  const { tab } = await watch('No details', hangs);
  await until(() => tab.state === 'stuck');
  await tab.forceStop();
  await until(async () => (await history())[0]?.receipt);
  expect([tab.view.receipt.outcome, tab.states.includes('offline')]).toEqual(['settled', false]);
});

test('control characters and 1 MB of arguments are clipped before any view gets them', async () => {
  const { watch, setSite, history } = useWorld();
  await setSite({ stuckS: 1 });
  const { tab } = await watch('Red \u001b[31m', bash(`\u0007${'x'.repeat(1e6)}`));
  await until(async () => (await history()).length > 0);
  for (const shown of [tab.view.title, tab.view.actors, await history()]) {
    expect(JSON.stringify(shown).length).toBeLessThan(10_000);
    expect(JSON.stringify(shown)).not.toContain('\\u00');
  }
});

describe('an error of our own', () => {
  test('is shown as such, and logged with no title, argument or credential', async () => {
    const { app, open, browser } = useWorld();
    const { fetch } = browser.network;
    // A response with no headers makes our own code throw, here with secrets in the message.
    browser.network.fetch = async () => ({
      get headers() {
        throw new TypeError('Secret title: curl -u admin:hunter2');
      },
    });
    const tab = open(app.run('Secret title', bash('curl -u admin:hunter2')));
    await until(() => tab.server?.failure);
    expect(tab.server.failure.cause).toBe('internal');
    expect(browser.errors.splice(0)).not.toEqual([]);
    expect(await browser.stored('log')).toMatchObject([
      { text: expect.stringMatching(/^poll: internal TypeError < .*background\.js:\d+/) },
    ]);
    expect(JSON.stringify(await browser.stored('log'))).not.toMatch(/Secret|hunter2|curl/);

    browser.network.fetch = fetch;
    await until(() => tab.state === 'working');
  });

  test("a server's error is not taken for one, and its words are not logged", async () => {
    const { watch, network, browser } = useWorld();
    const { tab } = await watch('Secret title', hangs);
    network.fault = answer(500, { error: 'Secret title has hunter2' });
    await pass(minute);
    expect(tab.server.failure.cause).toBe('server-error');
    const log = await browser.stored('log');
    expect(log).toContainEqual(expect.objectContaining({ text: 'poll: server-error 500' }));
    expect(JSON.stringify(log)).not.toMatch(/Secret|hunter2|internal/);
  });

  test('a connection that failed to start is made again', async () => {
    const { app, open, browser, openPopup } = useWorld();
    openPopup();
    await pass(0);
    // A connection begins by loading the prompts that were handed back.
    const get = vi.spyOn(browser.api.storage.local, 'get');
    get.mockRejectedValueOnce(new Error('IO error'));
    const tab = open(app.run('Second try', hangs));
    await until(() => tab.server?.failure?.cause === 'internal');
    browser.errors.length = 0;
    get.mockRestore();
    await until(() => tab.state === 'working', 5 * second);
  });
});
