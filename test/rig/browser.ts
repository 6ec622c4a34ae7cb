import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';
import { findBrowser, isRoot } from '../setup/programs.js';
import { Tab } from './tab.ts';
import { patience, until } from './until.ts';

const builds = { chromium: 'chrome-mv3', firefox: 'firefox-mv3' };
export const buildDir = (name) =>
  fileURLToPath(new URL(`../../.output/${builds[name]}`, import.meta.url));

/** A name that is not loopback to the extension, and that both browsers send to loopback. */
export const remoteHost = 'agents.test';

function chromiumOptions({ args = [], isSealed, launch }) {
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync'];
  // An emulated GPU, and the pages that draw the browser's own toolbar, take a third of the CPU.
  const unseen = [
    '--disable-gpu',
    '--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup',
  ];
  return {
    pipe: true,
    enableExtensions: true,
    // The tests read English, whatever the developer's own language.
    env: { ...process.env, LANGUAGE: 'en_US' },
    args: [
      ...quiet,
      ...(launch?.headless === false ? [] : unseen),
      '--disable-quic',
      '--no-proxy-server',
      `--host-resolver-rules=${isSealed ? 'MAP * ~NOTFOUND, EXCLUDE' : `MAP ${remoteHost}`} 127.0.0.1`,
      ...(isRoot ? ['--no-sandbox'] : []),
      ...args,
    ],
  };
}

function firefoxOptions({ args = [], prefs, isSealed = false }, extensionDir, uuid) {
  const manifest = JSON.parse(readFileSync(`${extensionDir}/manifest.json`));
  const { id } = manifest.browser_specific_settings.gecko;
  return {
    browser: 'firefox',
    // Without it, Firefox won't let a driver into an extension's own pages.
    args: ['--remote-allow-system-access', ...args],
    extraPrefsFirefox: {
      'extensions.webextensions.uuids': JSON.stringify({ [id]: uuid }),
      'extensions.webextOptionalPermissionPrompts': false,
      'network.dns.localDomains': remoteHost,
      'network.dns.disabled': isSealed,
      'network.proxy.type': 0,
      ...prefs,
    },
  };
}

/**
 * A real browser with the built extension. `launch` holds further options for Puppeteer. One that
 * `isSealed` resolves no names.
 */
export async function startBrowser(name, options = {}) {
  const { extensionDir = buildDir(name), installs = true, launch } = options;
  const executablePath = findBrowser(name);
  if (!executablePath) throw new Error(`${name} is not installed`);
  const uuid = randomUUID();
  const driver = await puppeteer.launch({
    executablePath,
    timeout: patience.ms,
    defaultViewport: { width: 1180, height: 760 },
    ...(name === 'firefox'
      ? firefoxOptions(options, extensionDir, uuid)
      : chromiumOptions(options)),
    ...launch,
  });

  const browser = {
    name,
    driver,
    extensionDir,
    tabs: [],

    async install() {
      browser.extensionId = await driver.installExtension(extensionDir);
      const host =
        name === 'firefox'
          ? `moz-extension://${uuid}`
          : `chrome-extension://${browser.extensionId}`;
      browser.extensionUrl = (path) => `${host}/${path}`;
      // It would take the foreground from whichever tab opened first.
      const welcome = await browser.tabAt('/welcome.html');
      await welcome.close();
    },

    /** `before` gets the Puppeteer page ahead of the navigation. */
    async open(url, { before, context = driver } = {}) {
      const tab = new Tab(await context.newPage());
      browser.tabs.push(tab);
      tab.page.setDefaultTimeout(patience.ms);
      await before?.(tab.page);
      await tab.go(url);
      return tab;
    },

    /** Runs `action` in one of the extension's own pages, where `chrome` is there to use. */
    async inExtension(action, ...args) {
      const tab = await browser.open(browser.extensionUrl('popup.html'));
      try {
        return await tab.page.evaluate(action, ...args);
      } finally {
        await tab.close();
      }
    },

    /** Stores settings as the options page would. Those left out are the defaults. */
    setSettings: (changes = {}) =>
      browser.inExtension((settings) => chrome.storage.local.set({ settings }), {
        thresholds: { slowS: 120, stuckS: 300 },
        tools: {},
        sites: {},
        notify: { stuck: true, needsYou: true },
        ...changes,
      }),

    /** A tab that the extension opened, once its address holds `part`. */
    async tabAt(part) {
      const page = await until(`a tab opens at ${part}`, async () => {
        for (const page of await driver.pages()) {
          // Firefox's list keeps the extension's pages after they have closed.
          const href = await page.evaluate(() => location.href).catch(() => '');
          if (href.includes(part)) return page;
        }
      });
      return browser.tabs[browser.tabs.push(new Tab(page)) - 1];
    },

    openPage: (name) => browser.open(browser.extensionUrl(`${name}.html`)),

    /** The options, with Advanced unfolded. */
    async openAdvanced() {
      const options = await browser.openPage('options');
      const fold = await options.page.waitForSelector('.advanced');
      if (!(await fold.evaluate(({ open }) => open))) await options.click('.advanced > summary');
      return options;
    },

    stored: (key) =>
      browser.inExtension(async (name) => (await chrome.storage.local.get(name))[name], key),

    /** Answers yes ahead of Chromium's permission prompt, which can't be reached. Firefox shows none. */
    async acceptPromptFor(pattern) {
      if (name !== 'chromium') return;
      const tab = await browser.open('chrome://extensions');
      const grant = (id, host) => chrome.developerPrivate.addHostPermission(id, host);
      await tab.page.evaluate(grant, browser.extensionId, pattern);
      await tab.close();
    },

    async closeTabs() {
      for (const tab of browser.tabs.splice(0)) await tab.close();
    },
    close: () => driver.close(),
  };
  if (installs) await browser.install();
  return browser;
}
