import { afterEach, onTestFinished } from 'vitest';
import { use, useBrowser } from '../suite.ts';
import { startOpenCode } from './server.ts';

/** One OpenCode and one browser for a file. What a test leaves running is ended after it. */
export function useOpenCode(options) {
  const app = use(() => startOpenCode(options));
  const browser = useBrowser();
  afterEach(async () => {
    for (const directory of [app.project, app.otherProject]) {
      for (const id of Object.keys(await app.api('/session/status', { directory }))) {
        await app.abort(id);
      }
    }
  });

  async function setLimits(limits) {
    onTestFinished(() => browser.setSettings());
    await browser.setSettings({ sites: { [app.origin]: limits } });
  }
  return { app, browser, setLimits };
}
