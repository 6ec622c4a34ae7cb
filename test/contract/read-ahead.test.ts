import { describe, expect, test } from 'vitest';
import { use } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { backends, entryOf } from './backend-rules.ts';
import { connect } from './connect.ts';

describe.each([
  ['pi-web', undefined],
  ['pi-web', { companion: true }],
  ['opencode-2', undefined],
])('%s, %j', (backend, options) => {
  const app = use(() => entryOf(backend)(options));

  async function readAhead(title) {
    const id = await app.hang(title);
    const link = await connect(backends.get(backend), app);
    await until('the call is seen', async () => (await link.read(id)).actors[0].calls.length > 0);
    await link.readFresh(id);
    const since = Date.now() + 1;
    await until('the clock moves on', () => Date.now() >= since);
    await link.connection.readAhead(id);
    const runIdSince = async (at) => (await link.connection.glance(id, at)).actors[0].runId;
    return { id, link, since, runIdSince };
  }

  test('a glance asks nothing that was asked ahead, and all of it for a later click', async () => {
    const { link, since, runIdSince } = await readAhead('Asked once');
    link.sent.length = 0;
    const runId = await runIdSince(since);
    expect([runId, link.sent]).toEqual([expect.any(String), []]);
    expect(await runIdSince(Date.now() + 1)).toBe(runId);
    expect(link.sent).not.toEqual([]);
  });

  test('a glance shows a run that began after the read ahead', async () => {
    const { id, since, runIdSince } = await readAhead('Replaced');
    const first = await runIdSince(since);
    await app.end(id);
    await until('the run has ended', async () => !(await app.isRunning(id)));
    await app.hangAgain(id, 'The newer run');
    await expect.poll(async () => (await runIdSince(since)) ?? first).not.toBe(first);
  });
});
