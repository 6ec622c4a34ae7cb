import { afterEach } from 'vitest';
import { startProxy } from '../proxy.ts';
import { use, useApp, useBrowser } from '../suite.ts';
import { signIn } from './page.ts';

/** A browser, and the real pi-web behind a proxy, each left clean after every test. */
export function usePiWeb(options) {
  const pi = useApp('pi-web', options);
  const proxy = use(() => startProxy(pi.origin));
  afterEach(async () => {
    proxy.setFault(undefined);
    await pi.stopAll();
    await browser.setSettings();
    proxy.reset();
  });
  const browser = useBrowser();

  const open = (id, how) => browser.open(`${proxy.origin}/?session=${id}`, how);
  return {
    pi,
    proxy,
    browser,
    open,
    async openSignedIn(id, context) {
      const tab = await browser.open(`${proxy.origin}/login`, { context });
      await signIn(tab);
      await tab.go(`${proxy.origin}/?session=${id}`);
      return tab;
    },
    /** Starts a session, opens it, and waits until Unstick shows it. */
    async watch(prompt, ...turns) {
      const id = await pi.run(prompt, ...turns);
      const tab = await open(id);
      await tab.find('.pill');
      return { id, tab };
    },
    setSite: (site) => browser.setSettings({ sites: { [proxy.origin]: site } }),
  };
}
