import { setTimeout as delay } from 'node:timers/promises';
import {
  composerIsFree,
  hungScript,
  pageShows,
  pressNativeStop,
  send,
  setTheme,
} from '../../rig/pi-web/page.ts';
import { startPiWeb } from '../../rig/pi-web/server.ts';
import { until } from '../../rig/until.ts';
import { record } from '../film.ts';

const hang = { text: 'I will run the migration now.', calls: [hungScript] };

export default async function piWebScene() {
  const pi = await startPiWeb();
  await pi.run('Run the whole test suite', {
    calls: [['bash', { command: 'while sleep 2; do echo passed; done' }]],
  });
  const id = await pi.run('Migrate the orders table', hang);
  pi.model.script('hang again', hang);

  async function play(browser, { time, shoot }) {
    const tab = await browser.open(pi.url(id));
    const shootBothThemes = async (name) => {
      for (const theme of ['dark', 'light']) {
        await setTheme(tab, theme);
        await tab.find(`[data-theme="${theme}"]`);
        await shoot(tab, `${name}-${theme}`);
      }
    };
    const pressUntilFree = (name) => async () => {
      await tab.press(name);
      await composerIsFree(tab);
    };

    await tab.reaches('working');
    await shootBothThemes('working');
    await time('Ignored Stop flagged', 1.5, async () => {
      await pressNativeStop(tab);
      await tab.reaches('stuck');
    });
    await shootBothThemes('stuck');
    await tab.press('Force stop');
    await until('consent is asked', () => tab.button('Install and stop'));
    await shootBothThemes('consent');
    await time(
      'Click to usable composer, installing the companion',
      3,
      pressUntilFree('Install and stop'),
    );
    await tab.reaches('idle');
    await shootBothThemes('stopped');

    await send(tab, 'hang again');
    await until('it hangs again', async () => (await tab.text()).includes('ctx_execute'));
    await time('Click to usable composer, with the companion', 1, pressUntilFree('Force stop'));
    await send(tab, 'Are you back?');
    await pageShows(tab, 'Answered: Are you back?');
  }

  /** The pauses are for the viewer. */
  async function film(browser, path) {
    const before = (page) => page.setViewport({ width: 1000, height: 560 });
    const tab = await browser.open(pi.url(id), { before });
    await tab.reaches('working');
    await pageShows(tab, hang.text);
    await record(tab, path, async () => {
      await delay(2000);
      await pressNativeStop(tab);
      await tab.reaches('stuck');
      for (const name of ['Force stop', 'Install and stop']) {
        await delay(2500);
        await tab.press(name);
      }
      await composerIsFree(tab);
      await delay(2500);
      await send(tab, 'Are you back?');
      await pageShows(tab, 'Answered: Are you back?');
      await delay(2000);
    });
  }

  return {
    intro: [
      `The real pi-web is at ${pi.origin}, with a scripted model and a home folder of its own.`,
      'A call hangs. Press pi-web\'s Stop, and then Force stop. Send "hang again" for more.',
    ].join('\n'),
    show: (browser) => browser.open(pi.url(id)),
    play,
    film,
    close: pi.close,
  };
}
