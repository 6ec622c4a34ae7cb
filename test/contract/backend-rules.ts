import { expect, test } from 'vitest';
import { ServerError } from '@/lib/model/failure';
import { use } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';

// The rules that every backend keeps. docs/adding-a-backend.md says what an entry provides.
const entries = import.meta.glob('./backends/*.ts', { eager: true, import: 'default' });
export const entryOf = (backend) => entries[`./backends/${backend}.ts`];
const halves = import.meta.glob('@/lib/backends/*/background/index.ts', { eager: true });
export const backends = new Map(
  Object.entries(halves).map(([path, half]) => [path.split('/').at(-3), half]),
);

const nonsense = [
  ['a web page', () => new Response('<!doctype html><title>Welcome</title>')],
  ['nothing', () => new Response('')],
  ['null', () => Response.json(null)],
  ['a list of numbers', () => Response.json([1, 2])],
  ['an error as a success', () => Response.json({ error: 'overloaded' })],
  ['HTTP 401', () => Response.json({}, { status: 401 })],
  ['HTTP 502', () => new Response('<h1>Bad Gateway</h1>', { status: 502 })],
];

/** What a reading makes of a session: its phase, `failure`, or `absent`. */
const phaseOf = (reading) =>
  reading.then(
    (session) => (session?.failure ? 'failure' : (session?.actors[0].phase ?? 'absent')),
    (error) => (error instanceof ServerError ? 'failure' : Promise.reject(error)),
  );

export function testRules(backend) {
  const app = use(entryOf(backend));
  const open = (fault) => connect(backends.get(backend), app, fault);
  const inCall = (link, id) =>
    until('the call is seen', async () => {
      const session = await link.read(id);
      return session.actors[0].calls.length > 0 && session;
    });

  const harmfulCommands = (link) =>
    link
      .commands()
      .map(({ method, url, body = '' }) => `${method} ${new URL(url).pathname} ${body}`.trim())
      .filter((line) => line.startsWith('DELETE') || !app.stops.test(line));

  /** A session that is in a tool call, as the backend has seen it. */
  async function watchHung(title) {
    const id = await app.hang(title);
    const link = await open();
    return { id, link, session: await inCall(link, id) };
  }

  test('reading changes nothing', async () => {
    const { id, link } = await watchHung('Only read');
    const before = await app.record(id);
    await link.read(id);
    await link.readFresh(id);
    expect(link.commands()).toEqual([]);
    expect([await app.isRunning(id), await app.record(id)]).toEqual([true, before]);
  });

  test('a snapshot is JSON, names the call, and keeps its run id, even in a new worker', async () => {
    const { id, link, session } = await watchHung('Snapshot');
    expect(JSON.parse(JSON.stringify(session))).toEqual(session);
    expect(new URL(session.path, app.origin).origin).toBe(app.origin);
    expect(session.title).toContain('Snapshot');
    const [{ runId, calls, phase }] = session.actors;
    expect([phase, runId]).toEqual(['running', expect.any(String)]);
    expect(calls.map(({ tool }) => tool)).toContain(app.tool);
    for (const again of [await link.readFresh(id), await inCall(await open(), id)]) {
      expect(again.actors[0].runId).toBe(runId);
    }
  });

  test('a stop ends its own run, and sends nothing destructive', async () => {
    const neighbour = await (app.neighbour ?? app.hang)('Neighbour');
    const { id, link, session } = await watchHung('Stopped');
    expect(await link.stop(stopRequest(session))).toMatchObject({ outcome: 'settled' });
    expect([await app.isRunning(id), await app.isRunning(neighbour)]).toEqual([false, true]);
    expect(JSON.stringify(await app.record(id))).toContain('Stopped');
    expect(link.commands()).not.toEqual([]);
    expect(harmfulCommands(link)).toEqual([]);
  });

  test('a command that is answered but not obeyed settles nothing', async () => {
    const { id, link, session } = await watchHung('Not obeyed');
    link.fault = ({ method }) => (method === 'GET' ? undefined : Response.json(app.accepted));
    const { outcome } = await link.stop(stopRequest(session), 300);
    expect(['still-running', 'needs-consent', 'unconfirmed']).toContain(outcome);
    expect(link.commands()).not.toEqual([]);
    expect(await app.isRunning(id)).toBe(true);
  });

  test('a session that has ended gets no command', async () => {
    const { id, link, session } = await watchHung('Ended');
    await app.end(id);
    await until('the run has ended', async () => !(await app.isRunning(id)));
    expect(await link.stop(stopRequest(session))).toMatchObject({ outcome: 'already-idle' });
    expect(link.commands()).toEqual([]);
  });

  test('a stop meant for an earlier run leaves the newer one alone', async () => {
    const { id, link, session } = await watchHung('First run');
    await app.end(id);
    await until('the run has ended', async () => !(await app.isRunning(id)));
    await app.hangAgain(id, 'Second run');
    expect(await link.stop(stopRequest(session))).toMatchObject({ outcome: 'superseded' });
    expect([link.commands(), await app.isRunning(id)]).toEqual([[], true]);
  });

  test('nonsense is a failure, never idle, and passes', async () => {
    const id = await app.hang('Nonsense');
    const meet = async ([name, answer]) => {
      const link = await open();
      const session = await inCall(link, id);
      link.fault = answer;
      expect(await phaseOf((await open(answer)).read(id)), name).toBe('failure');
      expect(await phaseOf(link.readFresh(id)), name).toBe('failure');
      // An event stream that is still open may know better.
      expect(['failure', 'running'], name).toContain(await phaseOf(link.read(id)));
      expect(link.commands(), name).toEqual([]);
      // The user's stop goes out on the last good reading, but nothing can confirm it.
      expect((await link.stop(stopRequest(session), 300)).outcome, name).toBe('unconfirmed');
      expect(harmfulCommands(link), name).toEqual([]);
      link.fault = undefined;
      expect(await phaseOf(link.readFresh(id)), name).toBe('running');
    };
    await Promise.all(nonsense.map(meet));
  });
}
