import { useLossyProxy, useOpenCode } from '../opencode/suite.ts';
import { openPaired } from './page.ts';

/** A browser, and the real OpenCode 2 behind a proxy. `open` waits for a state. */
export function useOpenCode2() {
  const { app, browser, setLimits } = useOpenCode(undefined, 'opencode-2');
  const proxy = useLossyProxy(app);
  return {
    app,
    browser,
    proxy,
    setLimits: (limits) => setLimits(limits, proxy),
    async open(id, state) {
      const tab = await openPaired(browser, app, id, proxy.origin);
      await tab.reaches(state);
      return tab;
    },
  };
}
