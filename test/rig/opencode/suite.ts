import { afterEach, onTestFinished } from 'vitest';
import { use, useApp, useBrowser } from '../suite.ts';
import { startLossyProxy } from './lossy-proxy.ts';

/** A browser and the real OpenCode, each left clean after every test. */
export function useOpenCode(options, rig = 'opencode') {
  const app = useApp(rig, options);
  const browser = useBrowser();

  async function setLimits(limits, { origin } = app) {
    onTestFinished(() => browser.setSettings());
    await browser.setSettings({ sites: { [origin]: limits } });
  }
  return { app, browser, setLimits };
}

export function useLossyProxy(app) {
  const proxy = use(() => startLossyProxy(app.origin));
  afterEach(() => proxy.reset());
  return proxy;
}
