import { describe, expect, test } from 'vitest';
import * as version1 from '@/lib/backends/opencode/background';
import * as version2 from '@/lib/backends/opencode-2/background';
import { hungTool } from '../rig/opencode/scenes.ts';
import { useApp } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { linkTo } from './opencode-link.ts';

describe.each([
  ['opencode', version1],
  ['opencode-2', version2],
])('%s', (name, backend) => {
  const app = useApp(name);
  const open = () => linkTo(app, undefined, backend);
  const seen = (link, id, what, isSo) =>
    until(what, async () => {
      const actor = await link.actor(id);
      return isSo(actor) && actor;
    });
  const inCall = (link, id) => seen(link, id, 'it is in a call', ({ calls }) => calls.length > 0);

  test('an actor at rest has the id of its last run, also in a new worker', async () => {
    const id = await app.run('First', { calls: [hungTool] });
    const link = await open();
    const running = await inCall(link, id);
    await app.send(id, 'Queued behind it');
    await link.act('stop', running);
    const stopped = { phase: 'idle', runId: running.runId };
    expect([await link.actor(id), await (await open()).actor(id)]).toMatchObject([
      stopped,
      stopped,
    ]);

    await app.send(id, 'Second');
    const isLater = ({ phase, runId }) => phase === 'idle' && runId && runId !== running.runId;
    const { runId } = await seen(link, id, 'a later run has ended', isLater);
    expect((await (await open()).actor(id)).runId).toBe(runId);
  });
});
