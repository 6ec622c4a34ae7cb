import { beforeEach } from 'vitest';
import { exampleFor } from './example-profile.ts';
import { chooseFile } from './files.ts';
import { calling, hungTool } from './opencode/scenes.ts';
import { useOpenCode } from './opencode/suite.ts';
import { startProxy } from './proxy.ts';
import { use } from './suite.ts';

/** The real OpenCode behind a logging proxy, with its built-in backend switched off. */
export function useProfiles(options) {
  const { app, browser } = useOpenCode(options);
  const proxy = use(() => startProxy(app.origin));
  const switchOffBuiltIn = (origin) =>
    browser.setSettings({ sites: { [origin]: { without: ['opencode'] } } });
  const store = (profiles) =>
    browser.inExtension((value) => chrome.storage.local.set({ profiles: value }), profiles);

  beforeEach(async () => {
    await store({});
    await switchOffBuiltIn(proxy.origin);
    proxy.reset();
  });

  return {
    app,
    browser,
    proxy,
    store,
    switchOffBuiltIn,

    /** A tab on a session whose tool never returns. */
    async openHung(title, { origin = proxy.origin, before } = {}) {
      const { id } = await calling(app, title, hungTool);
      const url = app.url(id, origin);
      return { id, url, tab: await browser.open(url, { before }) };
    },

    /** The options page, with a file imported but not yet saved. */
    async importing(contents = exampleFor(proxy.origin)) {
      const options = await browser.openAdvanced();
      await options.page.waitForSelector('input[name=profile]');
      await chooseFile(options, 'profile', contents);
      await options.page.waitForSelector('textarea');
      return options;
    },
  };
}

export const overlays = async ({ page }) => (await page.$$('unstick-overlay')).length;

/** Types over `from` in the editor. */
export async function retype({ page }, from, to) {
  const editor = await page.waitForSelector('textarea');
  await editor.evaluate((field, old) => {
    const at = field.value.indexOf(old);
    if (at < 0) throw new Error(`The editor has no ${old}`);
    field.focus();
    field.setSelectionRange(at, at + old.length);
  }, from);
  await page.keyboard.type(to);
}
