import { appears, goes, requestDock, send, stopButton } from '../../rig/opencode-2/page.ts';
import {
  calling,
  childOf,
  hungTool,
  needsPermission,
  printingShell,
  quotaError,
  silentShell,
  subagent,
} from '../../rig/opencode-2/scenes.ts';
import { startOpenCode } from '../../rig/opencode-2/server.ts';
import { narrate } from '../narrate.ts';

async function stage(app) {
  const interrupted = await calling(app, 'Import the catalogue', hungTool);
  await app.restart();

  const ship = subagent(app, 'Ship the build', { calls: [needsPermission] });
  const rollout = subagent(app, 'Plan the rollout', { calls: [ship] });
  const asking = await calling(app, 'Release 2.4', rollout);
  const audit = await calling(
    app,
    'Audit the shop',
    subagent(app, 'Check prices', { calls: [printingShell] }),
    subagent(app, 'Check stock', { calls: [silentShell] }),
  );
  for (const name of ['Check prices', 'Check stock']) await childOf(app, audit, name);
  const retry = await app.run('Write the changelog', quotaError);
  const hung = await calling(app, 'Sync the warehouse', hungTool);
  return { interrupted, asking, audit, retry, hung };
}

export default async function openCodeScene() {
  const app = await startOpenCode();
  const ids = await stage(app).catch(async (error) => {
    await app.close();
    throw error;
  });

  /** A session gets a tab in OpenCode's title bar by being visited. */
  async function visit(tab, id) {
    await tab.go(app.url(id));
    await appears(tab, `[data-titlebar-tab-link][href$="${id}"] unstick-badge`);
  }

  async function show(browser) {
    // So that nobody has to wait five minutes for "stuck".
    await browser.setSettings({ tools: { sync_inventory: { slowS: 10, stuckS: 20 } } });
    const tab = await browser.open(await app.pairingUrl());
    for (const id of Object.values(ids)) await visit(tab, id);
    return tab;
  }

  async function play(browser, { time, shoot }) {
    const tab = await show(browser);
    const { says, shootBothThemes } = narrate(tab, shoot);

    await tab.reaches('stuck');
    await tab.go(app.origin);
    await appears(tab, '[data-session-id] unstick-badge[data-state="stuck"]');
    await shootBothThemes('home');

    await visit(tab, ids.hung);
    await send(tab, 'Try the other warehouse');
    await shootBothThemes('stuck');
    await time('Force stop to usable composer', undefined, async () => {
      await tab.press('Force stop');
      await says('kept for you');
      await goes(tab, stopButton);
    });
    await shootBothThemes('stopped');

    await visit(tab, ids.audit);
    await tab.openCard();
    await shootBothThemes('subagents');
    await time('One silent command ended', undefined, async () => {
      await tab.press('Skip call: shell', '.call .call:has(pre)');
      await says('Only that command');
    });

    await visit(tab, ids.asking);
    await tab.press('Show it');
    await appears(tab, requestDock);
    await tab.reaches('needs-you');
    await shootBothThemes('permission');

    await visit(tab, ids.interrupted);
    await tab.openCard();
    await shootBothThemes('interrupted');
  }

  return {
    intro: [
      `The real OpenCode 2 is at ${app.origin}, with a scripted model and a home folder of its own.`,
      'Each of its tabs is stuck in another way.',
      'Here the tool sync_inventory counts as stuck after 20 s, not 5 minutes.',
    ].join('\n'),
    show,
    play,
    close: app.close,
  };
}
