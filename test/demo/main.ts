// `npm start -- [app] [--firefox]`: the extension on a hung session, with no API key.
import { readdirSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { availableParallelism, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { startBrowser } from '../rig/browser.ts';
import { Missing } from '../rig/python.ts';
import { patience } from '../rig/until.ts';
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

/** Says in plain words why the demo can't go on. An error of any other kind is a bug, and is thrown. */
function giveUp(error) {
  const isTimeout = error.name === 'TimeoutError' || error.message.startsWith('Gave up waiting');
  if (!isTimeout && !(error instanceof Missing)) throw error;
  process.exitCode = 1;
  if (!isTimeout) return console.error(error.message);
  const load = `${loadavg()[0].toFixed(1)} on ${availableParallelism()} cores`;
  console.error(
    `The demo stopped, because ${app} or the browser took too long. (${error.message})`,
    `\nThis machine's load is ${load}. If it is busy, close other programs and run the demo again.`,
  );
}

const { app, firefox, headless, film } = readArguments();
patience.ms = 180_000;
const { DISPLAY, WAYLAND_DISPLAY } = process.env;
const isWatched =
  !headless && !film && (process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY));

// A scene is `{ intro, browserOptions?, show(browser), play(browser, stage), close() }`.
let scene;
let browser;
try {
  scene = await (await import(`./scenes/${app}.ts`)).default();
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
} catch (error) {
  giveUp(error);
} finally {
  await browser?.close();
  await scene?.close();
}
// A scene that failed while it was set up has left its app running, and the rig ends that on exit.
process.exit();
