import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appears, requestDock } from '../../rig/opencode/page.ts';
import {
  begun,
  calling,
  hungQuery,
  hungTool,
  needsPermission,
  outcomes,
  subagent,
} from '../../rig/opencode/scenes.ts';
import { useOpenCode } from '../../rig/opencode/suite.ts';

const { app, browser } = useOpenCode();

test('a permission two subagents down needs the user, and Show it leads to it', async () => {
  const inner = subagent(app, 'Ship it', { calls: [needsPermission] });
  const { id } = await calling(
    app,
    'Release',
    subagent(app, 'Plan the rollout', { calls: [inner] }),
  );
  await expect.poll(() => app.requests()).toHaveLength(1);
  const [{ sessionID }] = await app.requests();
  const tab = await browser.open(app.url(id));
  await tab.reaches('needs-you');
  await tab.openCard();
  await expect.poll(() => tab.text()).toContain('echo deploy to production');
  await expect
    .poll(() => tab.badges())
    .toContainEqual(
      expect.objectContaining({
        state: 'needs-you',
        beside: expect.stringContaining('Plan the rollout'),
      }),
    );

  await tab.press('Show it');
  await appears(tab, requestDock);
  expect(await tab.page.evaluate(() => location.href)).toBe(app.url(sessionID));
  await tab.click(`${requestDock} ::-p-text(Allow once)`);
  await expect.poll(() => app.texts(id)).toContain('Answered: Release');
  await tab.reaches('idle');
});

test('Skip call stops the one subagent that hangs, and the others go on', async () => {
  const gate = join(app.home, 'gate');
  const command = `while [ ! -e ${gate} ]; do echo checking; sleep 0.2; done`;
  const { id, calls } = await calling(
    app,
    'Audit',
    subagent(app, 'Check prices', { calls: [['bash', { command }]] }),
    subagent(app, 'Check stock', { calls: [hungTool] }),
  );
  const [healthy, hung] = calls.map(({ childId }) => childId);
  await Promise.all([begun(app, healthy), begun(app, hung)]);
  const tab = await browser.open(app.url(id));

  await tab.reaches('working');
  await tab.openCard();
  await tab.press('Skip call: sync_inventory');
  await expect.poll(() => tab.text()).toContain('Only the subagent “Check stock');
  expect(await Promise.all([id, healthy, hung].map(app.status))).toEqual(['busy', 'busy', 'idle']);
  await writeFile(gate, '');
  await tab.reaches('idle');
  expect(await outcomes(app, id)).toEqual(['completed', 'error']);
  expect(await app.texts(id)).toContain('Answered: Audit');
});

test('Skip call on an MCP call first names the other calls that will fail, and keeps the server', async () => {
  const elsewhere = await app.runIn(app.otherProject, 'Elsewhere', { calls: [hungQuery] });
  const other = await calling(app, 'Monthly report', hungQuery);
  const id = await app.run(
    'Lock orders',
    { calls: [hungQuery] },
    { calls: [['order-db_ping', {}]] },
  );
  await Promise.all([begun(app, id), begun(app, elsewhere)]);
  const tab = await browser.open(app.url(id));

  await tab.press('Skip call');
  await expect.poll(() => tab.text()).toContain('(1): order-db_query (Monthly report)');
  expect(await outcomes(app, id)).toEqual(['running']);
  await tab.press('Skip call now');
  await tab.reaches('idle');
  await expect.poll(() => tab.text()).toContain('order-db is connected again');
  // The turn's very next call finds the server there.
  expect(await app.calls(id)).toMatchObject([
    { state: { status: 'error' } },
    { state: { output: 'pong' } },
  ]);
  expect(await outcomes(app, other.id)).toEqual(['error']);
  expect(await outcomes(app, elsewhere)).toEqual(['running']);
});
