import { setPageTheme } from '../../rig/accessibility.ts';
import { serve } from '../../rig/loopback.ts';
import { morningOptions, playMorning } from '../../rig/morning.ts';
import { startPiWeb } from '../../rig/pi-web/server.ts';

const storeSize = { width: 1280, height: 800, deviceScaleFactor: 1 };

/** In the popup: enlarges it, and sets it in the middle of a store's picture. */
function frame() {
  const { documentElement: page, body } = document;
  page.style.cssText = 'display: grid; place-content: center; height: 100%; background: #dfe6f3';
  body.style.cssText =
    'zoom: 1.25; overflow: hidden; background: var(--surface); border-radius: 12px; box-shadow: 0 8px 32px #0003';
}

export default async function morningScene() {
  const pi = await startPiWeb(morningOptions);
  const webhook = await serve((_, response) => response.end());
  const show = (browser) =>
    playMorning(browser, pi, {
      settings: { push: { url: `${webhook.origin}/night`, format: 'json' } },
    });

  async function play(browser, { shoot }) {
    const { popup, ids } = await show(browser);
    const height = await popup.page.$eval('body', (body) => body.offsetHeight);
    await popup.page.setViewport({ width: 400, height, deviceScaleFactor: 2 });
    for (const theme of ['dark', 'light']) {
      await setPageTheme(popup, theme);
      await shoot(popup, `popup-${theme}`);
    }

    await popup.page.setViewport(storeSize);
    await popup.page.evaluate(frame);
    await shoot(popup, 'store-popup');
    await popup.page.$eval(`[data-session="${ids.asks}"] .opener`, (opener) => opener.click());
    await shoot(popup, 'store-answer');

    const before = (page) => page.setViewport(storeSize);
    const tab = await browser.open(pi.url(ids.limited), { before });
    await tab.reaches('waiting');
    await shoot(tab, 'store-limit');
  }

  return {
    intro: `The real pi-web is at ${pi.origin}. A short night of seven sessions plays, and the popup shows its outcome.`,
    show,
    play,
    async close() {
      await webhook.close();
      await pi.close();
    },
  };
}
