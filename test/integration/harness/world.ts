import { expect, onTestFinished, vi } from 'vitest';
import { Browser } from './browser.ts';
import { respond } from './network.ts';
import { Popup, Tab } from './pages.ts';
import { PiWeb } from './pi-web.ts';
import { secondProfile } from './second-profile.ts';

export const origin = 'http://127.0.0.1:30141';
export const pushOrigin = 'http://127.0.0.1:2586';

/** Lets `ms` of fake time go by. */
export const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

/** Lets fake time go by until `condition` holds, and returns how much that took. */
export async function until(condition, withinMs = 60_000) {
  const startedAt = Date.now();
  for (await pass(0); !(await condition()); await pass(50)) {
    if (Date.now() - startedAt > withinMs) throw new Error(`Not in ${withinMs} ms: ${condition}`);
  }
  return Date.now() - startedAt;
}

/** A browser with the real worker in it, and a pi-web, on a fake clock. */
export function createWorld() {
  vi.useFakeTimers({ now: new Date('2026-03-02T09:00:00Z') });
  const browser = new Browser();
  const { network } = browser;
  const app = new PiWeb(network, origin);

  const open = (session?, options?) =>
    new Tab(browser, session?.app.origin ?? origin, { sessionId: session?.id, ...options });

  const browsers = [browser];

  /** As the options page does. */
  async function setSettings(changes, own = browser) {
    const settings = (await own.stored('settings')) ?? {
      thresholds: { slowS: 120, stuckS: 300 },
      tools: {},
      sites: {},
      notify: { stuck: true, needsYou: true },
    };
    await own.profile.storage.local.set({ settings: { ...settings, ...changes } });
    await pass(0);
  }

  return {
    browser,
    browsers,
    addBrowser() {
      browsers.push(new Browser(network, secondProfile()));
      return browsers.at(-1);
    },
    network,
    app,
    open,
    openPopup: (options?) => new Popup(browser, options),
    addApp: (address) => new PiWeb(network, address),
    /** Starts a session, opens it, and waits until Unstick shows it. */
    async watch(prompt, ...script) {
      const session = app.run(prompt, ...script);
      const tab = open(session);
      await until(() => tab.view);
      return { session, tab };
    },
    setSettings,
    setSite: (site) => setSettings({ sites: { [origin]: site } }),
    /** The popup's switch. `null` is off. */
    async lookAfter(value = {}) {
      await browser.profile.storage.local.set({ lookAfter: value });
      await pass(0);
    },
    /** Sets a push address, and returns the list of what arrives there. */
    async receivePushes(more?) {
      const pushes = [];
      network.servers.set(pushOrigin, ({ path, headers, body }, reply) => {
        pushes.push({ path, title: headers.title, link: headers.click, body, at: Date.now() });
        respond(reply, 200, {});
      });
      await setSettings({ push: { url: `${pushOrigin}/night`, format: 'ntfy', ...more } });
      return pushes;
    },
    /** The computer sleeps, with its servers: the clock moves on, and no timer does. */
    sleep: (ms) => vi.setSystemTime(Date.now() + ms),
    history: async () => (await browser.stored('history')) ?? [],
    async end() {
      for (const each of browsers) await each.quit();
      await pass(0);
      vi.clearAllTimers();
      vi.useRealTimers();
    },
  };
}

/** A world for one test, which fails if the worker ran into an error of its own. */
export function useWorld() {
  const world = createWorld();
  onTestFinished(async () => {
    await world.end();
    expect(world.browsers.flatMap(({ errors }) => errors)).toEqual([]);
  });
  return world;
}
