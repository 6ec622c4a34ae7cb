import { onTestFinished } from 'vitest';
import { useApp, useBrowser } from '../suite.ts';

/** A browser and the real OpenCode, each left clean after every test. */
export function useOpenCode(options) {
  const app = useApp('opencode', options);
  const browser = useBrowser();

  async function setLimits(limits) {
    onTestFinished(() => browser.setSettings());
    await browser.setSettings({ sites: { [app.origin]: limits } });
  }
  return { app, browser, setLimits };
}
