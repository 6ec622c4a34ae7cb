// `npm start -- [app] [--firefox]`: the extension on a hung session, with no API key.
import { readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { startBrowser } from '../rig/browser.ts';
import { Missing } from '../rig/python.ts';
import { findBrowser, onPath } from '../setup/programs.js';

const apps = readdirSync(new URL('scenes/', import.meta.url)).map((file) =>
  file.replace('.ts', ''),
);
const options = {
  firefox: { type: 'boolean' },
  headless: { type: 'boolean' },
  film: { type: 'boolean' },
};

function readArguments() {
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const [app = 'pi-web'] = positionals;
    if (!apps.includes(app)) throw new Error(`There is no scene for "${app}".`);
    if (values.film && (app !== 'pi-web' || values.firefox || !onPath('ffmpeg'))) {
      throw new Error('--film records pi-web in Chromium, and needs ffmpeg.');
    }
    return { app, ...values };
  } catch ({ message }) {
    console.error(
      `${message}\nUsage: npm start -- [${apps.join(' | ')}] [--firefox] [--headless] [--film]`,
    );
    process.exit(2);
  }
}

const { app, firefox, headless, film } = readArguments();
const { DISPLAY, WAYLAND_DISPLAY } = process.env;
const isWatched =
  !headless && !film && (process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY));

// A scene is `{ intro, browserOptions?, show(browser), play(browser, stage), close() }`.
const scene = await (await import(`./scenes/${app}.ts`)).default().catch((error) => {
  if (!(error instanceof Missing)) throw error;
  console.error(error.message);
  process.exit(1);
});
let browser;
try {
  browser = await startBrowser(firefox || !findBrowser('chromium') ? 'firefox' : 'chromium', {
    ...scene.browserOptions,
    launch: {
      ...scene.browserOptions?.launch,
      handleSIGINT: false,
      ...(isWatched && { headless: false, defaultViewport: null }),
    },
  });
  console.log(`\n${scene.intro}\n`);
  if (isWatched) {
    await scene.show(browser);
    console.log('Close the browser or press Ctrl+C to end.');
    const closed = new Promise((resolve) => browser.driver.once('disconnected', resolve));
    // Ctrl+C arrives twice, from the terminal and from the parent, so the listener must stay.
    await Promise.race([closed, new Promise((resolve) => process.on('SIGINT', resolve))]);
  } else if (film) {
    await mkdir('screenshots', { recursive: true });
    await scene.film(browser, 'screenshots/rescue.gif');
    console.log('The film is screenshots/rescue.gif.');
  } else {
    console.log(`Playing the scene headless in ${browser.name}.`);
    await scene.play(browser, {
      async time(what, targetS, action) {
        const startedAt = performance.now();
        await action();
        const tookS = (performance.now() - startedAt) / 1000;
        const verdict = targetS ? ` (target ${targetS} s${tookS > targetS ? ', missed' : ''})` : '';
        console.log(`  ${what}: ${tookS.toFixed(2)} s${verdict}`);
      },
      shoot: (tab, name) => tab.screenshot(`screenshots/${app}-${name}.png`),
    });
    console.log('Screenshots are in screenshots/.');
  }
} finally {
  await browser?.close();
  await scene.close();
}
