import chat from '../../rig/open-webui/chat.ts';
import { startOpenWebUi } from '../../rig/open-webui/server.ts';
import { narrate } from '../narrate.ts';

export default async function openWebUiScene() {
  const app = await startOpenWebUi();
  const repeats =
    'I should check the config first. But the path may be wrong. Let me think again. ';
  const ids = {
    swallows: await app.run('Fetch the prices', { calls: [['keeps_retrying', { tries: 99 }]] }),
    asks: await app.run('Plan the delivery', { calls: [chat.question] }),
    loops: await app.run('Find the config', { dripMs: 100, repeats, isReasoning: true }),
    hangs: await app.run('Sync the warehouse', { calls: [chat.hungCall] }),
  };

  async function show(browser) {
    await browser.setSettings({ tools: { sync_inventory: { slowS: 10, stuckS: 20 } } });
    return chat.open(browser, app, ids.hangs);
  }

  async function play(browser, { time, shoot }) {
    const tab = await show(browser);
    const { says, shootBothThemes } = narrate(tab, shoot, chat);
    const visit = (id) => tab.click(`[data-sidebar-chat-id="${id}"] a`);
    await tab.reaches('stuck');
    await shootBothThemes('stuck');
    await time('Force stop to usable composer', undefined, async () => {
      await tab.press('Force stop');
      await tab.page.waitForSelector(chat.stopButton, { hidden: true });
    });
    await says('Stopped');
    await shootBothThemes('stopped');

    await visit(ids.asks);
    await tab.reaches('needs-you');
    await shootBothThemes('question');
    await visit(ids.loops);
    await tab.reaches('slow');
    await tab.openCard();
    await shootBothThemes('loop');

    await visit(ids.swallows);
    await says('keeps_retrying');
    await tab.press('Force stop');
    await says('swallowed');
    await shootBothThemes('swallowed');
  }

  return {
    intro: [
      `The real Open WebUI is at ${app.origin}, with a scripted model and a data folder of its own.`,
      'Each of its chats is stuck in another way.',
      'Here the tool sync_inventory counts as stuck after 20 s, not 5 minutes.',
    ].join('\n'),
    show,
    play,
    close: app.close,
  };
}
