import { expect, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';

const pi = useApp('pi-web', { companion: true });

const delegate = (prompt, run_in_background) => ({
  calls: [
    [
      'Agent',
      { prompt, description: 'Child', subagent_type: 'general-purpose', run_in_background },
    ],
  ],
});

test('a skip is confirmed in a session that has no stream of its own', async () => {
  const streamed = [];
  for (const name of ['One', 'Two', 'Three']) streamed.push(await pi.run(name, neverReturns));
  const id = await pi.run('Fourth', { calls: [...neverReturns.calls, ...neverReturns.calls] });
  const isFeed = ({ url }) => url.includes('/api/agent/unstick');
  const link = await connect(api, pi, (it) =>
    isFeed(it) ? Response.json({ running: false }) : undefined,
  );
  const session = await until('both calls are seen', async () =>
    (await link.readAll(streamed)).find((one) => one.id === id && one.actors[0].calls.length === 2),
  );
  expect(session.actors[0].progress.observedAt).toBeDefined();

  const [skipped, kept] = session.actors[0].calls;
  const receipt = await link.stop({ ...stopRequest(session), action: 'skip', callId: skipped.id });
  expect(receipt.outcome).toBe('settled');
  expect((await link.readFresh(id)).actors[0].calls).toMatchObject([{ id: kept.id }]);
});

test('a subagent is part of the session that waits on it, unless a tab shows it', async () => {
  pi.model.script('Awaited work', bash('sleep 3600'));
  const id = await pi.run('Waits for it', delegate('Awaited work', false));
  const link = await connect(api, pi);
  const childId = await until('the child runs', async () => {
    return (await link.read(id)).actors[0].calls[0]?.child?.id;
  });

  const listed = async (shown) => (await link.readAll([id, childId], shown)).map((one) => one.id);
  expect(await listed([id])).toEqual([id]);
  expect(await listed([childId])).toEqual(expect.arrayContaining([id, childId]));
});

test("a run that a background subagent's result begins is not the run before it", async () => {
  pi.model.script('Side work', bash('sleep 3600'));
  const id = await pi.run('Carries on', delegate('Side work', true));
  await until('its own turn ends', async () => !(await pi.isRunning(id)));
  const link = await connect(api, pi);
  const earlier = stopRequest(await link.readFresh(id));

  const childId = await until('the child runs', async () => {
    return (await pi.api('/agent/running')).runningSessionIds[0];
  });
  pi.model.script(childId, neverReturns);
  await pi.api(`/subagents/${childId}`, { action: 'abort' });
  await until('the next run hangs', async () => {
    return (await link.read(id)).actors[0].calls[0]?.tool === 'never_returns';
  });

  expect(earlier.runId).toBeDefined();
  expect((await link.stop(earlier)).outcome).toBe('superseded');
  expect(link.commands()).toEqual([]);
});

test('a queued image is a loss that a stop asks about, and is not counted as a prompt', async () => {
  const id = await pi.run('Has a queue', bash('sleep 3600'));
  const link = await connect(api, pi);
  await pi.command(id, { type: 'follow_up', message: 'Only words' });
  const session = await link.read(id);
  expect(session.actors[0].stopWarning).toBeUndefined();

  const images = [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }];
  await pi.command(id, { type: 'follow_up', message: '', images });
  const { consent } = await link.stop(stopRequest(session));
  // The companion is only told that the user wants this run stopped.
  const acts = link.commands().filter(({ body }) => JSON.parse(body).words?.[0] !== 'wish');
  expect([consent.explanation[0].key, acts]).toEqual(['pi_stop_loses_images', []]);

  const { remarks } = await link.stop(stopRequest(session), 300, [consent.stepId]);
  expect(remarks.slice(0, 2).map(({ key }) => key)).toEqual(['pi_prompt_back', 'pi_images_lost']);
  expect([...link.keptPrompts]).toEqual(['Only words']);
});
