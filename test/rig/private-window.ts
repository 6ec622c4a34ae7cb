import { until } from './until.ts';

const allowIn = {
  async chromium({ driver, extensionDir: path }) {
    const session = await driver.target().createCDPSession();
    await session.send('Extensions.loadUnpacked', { path, enableInIncognito: true });
  },

  async firefox(browser) {
    const privileged = await browser.open('about:support');
    await privileged.page.evaluate(async (id) => {
      const load = (name) =>
        ChromeUtils.importESModule(`resource://gre/modules/${name}.sys.mjs`)[name];
      const permissions = ['internal:privateBrowsingAllowed'];
      await load('ExtensionPermissions').add(id, { permissions, origins: [] });
      await (await load('AddonManager').getAddonByID(id)).reload();
    }, browser.extensionId);
    await privileged.close();
  },
};

/** Lets the extension into private windows, as the user can. Either browser then restarts it. */
export async function allowPrivateWindows(browser) {
  await allowIn[browser.name](browser);
  await until('the extension is back', () =>
    browser.inExtension(() => chrome.extension.isAllowedIncognitoAccess()),
  );
}

export async function openPrivate(browser, url) {
  await browser.inExtension(async (address) => {
    await chrome.windows.create({ url: address, incognito: true });
  }, url);
  return browser.tabAt(url);
}
