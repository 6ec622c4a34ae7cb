import chat from '../../rig/openhands/chat.ts';
import { reloadUntilExhausted } from '../../rig/openhands/exhaust.ts';
import { startOpenHands } from '../../rig/openhands/server.ts';
import { narrate } from '../narrate.ts';

const prompts = '[data-testid="user-message"]';

async function stage(app) {
  const asks = { confirmation_policy: { kind: 'AlwaysConfirm' } };
  return {
    asking: await app.runWith(asks, 'Clean the build', { calls: [chat.shell('rm -r dist')] }),
    looped: await app.run('Find the config', { cycle: [{ calls: [chat.shell('ls')] }] }),
    hung: await app.run('Look at the orders table', { text: 'It needs a migration.' }),
  };
}

export default async function openHandsScene() {
  const app = await startOpenHands();
  const ids = await stage(app).catch(async (error) => {
    await app.close();
    throw error;
  });

  /** The call begins once the page is up: one that loads during a call may never connect. */
  async function show(browser) {
    const tab = await chat.open(browser, app, ids.hung);
    await tab.page.waitForSelector(prompts);
    app.model.script('Migrate it', { calls: [chat.hungCall] });
    await app.send(ids.hung, 'Migrate it');
    return tab;
  }

  async function play(browser, { time, shoot }) {
    const tab = await show(browser);
    const { says, shootBothThemes } = narrate(tab, shoot, chat);
    await says('terminal');
    await shootBothThemes('working');
    await reloadUntilExhausted(app, tab);
    await says('Hung, or server overloaded');
    await tab.openCard();
    await shootBothThemes('overloaded');
    await time('Force stop on a server that answers no read', undefined, async () => {
      await tab.press('Force stop');
      await says('Stopped');
    });
    await shootBothThemes('stopped');
    for (const [id, state] of [
      [ids.asking, 'needs-you'],
      [ids.looped, 'failed'],
    ]) {
      await tab.go(app.url(id));
      await tab.reaches(state);
      await tab.page.waitForSelector(prompts);
      await shootBothThemes(state);
    }
  }

  return {
    intro: [
      `The real OpenHands is at ${app.origin}, with a scripted model and a home folder of its own.`,
      'A command hangs. Reload the page until it says "Connecting" and has no Stop; then press Force stop.',
    ].join('\n'),
    browserOptions: chat.browserOptions,
    show,
    play,
    close: app.close,
  };
}
