import chat from '../../rig/openhands/chat.ts';
import { reloadUntilExhausted } from '../../rig/openhands/exhaust.ts';
import { startOpenHands } from '../../rig/openhands/server.ts';
import { narrate } from '../narrate.ts';

export default async function openHandsScene() {
  const app = await startOpenHands();
  const asks = { confirmation_policy: { kind: 'AlwaysConfirm' } };
  const asking = await app.runWith(asks, 'Clean the build', { calls: [chat.shell('rm -r dist')] });
  const looped = await app.run('Find the config', { cycle: [{ calls: [chat.shell('ls')] }] });
  const hung = await app.run('Migrate the orders table', { calls: [chat.hungCall] });
  const show = (browser) => chat.open(browser, app, hung);

  async function play(browser, { time, shoot }) {
    const tab = await show(browser);
    const { says, shootBothThemes } = narrate(tab, shoot, chat);
    await says('terminal');
    await tab.page.waitForSelector(chat.stopButton);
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
      [asking, 'needs-you'],
      [looped, 'failed'],
    ]) {
      await tab.go(app.url(id));
      await tab.reaches(state);
      await tab.page.waitForSelector('[data-testid="user-message"]');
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
