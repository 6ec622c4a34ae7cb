import {
  appears,
  goes,
  requestDock,
  runningCard,
  send,
  stopButton,
} from '../../rig/opencode/page.ts';
import {
  begun,
  calling,
  hungQuery,
  hungTool,
  needsPermission,
  quotaError,
  subagent,
} from '../../rig/opencode/scenes.ts';
import { startOpenCode } from '../../rig/opencode/server.ts';
import { narrate } from '../narrate.ts';

async function stage(app) {
  const interrupted = await calling(app, 'Import the catalogue', hungTool);
  await app.restart();

  const ship = subagent(app, 'Ship the build', { calls: [needsPermission] });
  const asking = await calling(
    app,
    'Release 2.4',
    subagent(app, 'Plan the rollout', { calls: [ship] }),
  );
  const command = 'while sleep 1; do echo checked; done';
  const audit = await calling(
    app,
    'Audit the shop',
    subagent(app, 'Check prices', { calls: [['bash', { command, timeout: 3_600_000 }]] }),
    subagent(app, 'Check stock', { calls: [hungTool] }),
  );
  for (const { childId } of audit.calls) await begun(app, childId);
  const retry = await app.run('Write the changelog', quotaError);
  const hung = await calling(app, 'Sync the warehouse', hungTool);
  app.model.script('query the orders', { calls: [hungQuery] });
  return { interrupted: interrupted.id, asking: asking.id, audit: audit.id, retry, hung: hung.id };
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
    const tab = await browser.open('about:blank');
    for (const id of Object.values(ids)) await visit(tab, id);
    return tab;
  }

  async function play(browser, { time, shoot }) {
    const tab = await show(browser);
    const { says, shootBothThemes } = narrate(tab, shoot);

    await tab.reaches('stuck');
    await shootBothThemes('stuck');
    await time('Force stop to usable composer', undefined, async () => {
      await tab.press('Force stop');
      await goes(tab, stopButton);
    });

    await send(tab, 'query the orders');
    await says('order-db_query');
    await tab.press('Skip call');
    await shootBothThemes('mcp');
    await time('MCP call skipped and its server reconnected', undefined, async () => {
      await tab.press('Skip call now');
      await says('is connected again');
    });

    await visit(tab, ids.retry);
    await tab.openCard();
    await shootBothThemes('retry');

    await visit(tab, ids.audit);
    await tab.openCard();
    await shootBothThemes('subagents');
    await time('One subagent stopped', undefined, async () => {
      await tab.press('Skip call: sync_inventory');
      await says('Only the subagent');
    });

    await visit(tab, ids.asking);
    await tab.openCard();
    await shootBothThemes('needs-you');
    await tab.press('Show it');
    await appears(tab, requestDock);
    await tab.reaches('needs-you');
    await shootBothThemes('permission');

    await visit(tab, ids.interrupted);
    await appears(tab, runningCard);
    await shootBothThemes('interrupted');
    await time('Repair to a closed card', undefined, async () => {
      await tab.press('Repair');
      await goes(tab, runningCard);
    });
  }

  return {
    intro: [
      `The real OpenCode 1 is at ${app.origin}, with a scripted model and a home folder of its own.`,
      'Each of its tabs is stuck in another way. Send "query the orders" for a hung MCP call.',
      'Here the tool sync_inventory counts as stuck after 20 s, not 5 minutes.',
    ].join('\n'),
    show,
    play,
    close: app.close,
  };
}
