import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, password } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

// Each has a browser of its own: the usual login's watcher would outlive its test.
describe('a container alone', () => {
  const { pi, browser, openSignedIn } = usePiWeb({ password });

  test('with its last tab closed, a container is not offered a tab under the usual login', async () => {
    const id = await pi.run('Left behind', bash('sleep 3600'));
    const context = await browser.driver.createBrowserContext();
    onTestFinished(() => context.close());
    const tab = await openSignedIn(id, context);
    await tab.reaches('working');
    const popup = await browser.openPage('popup');
    await expect.poll(() => popup.button('Go to')).toBeDefined();

    await tab.close();
    await expect.poll(() => popup.text()).toContain('only through one of its tabs');
    expect(await popup.rows()).toEqual([{ session: id, state: 'offline' }]);
    expect(await popup.button('Go to')).toBeUndefined();
  });
});

describe('a container beside the usual login', () => {
  const { pi, proxy, browser, openSignedIn } = usePiWeb({ password });

  test("a container is watched through its own tab, and never with another's cookie", async () => {
    const id = await pi.run('Separate', bash('sleep 3600'));
    await (await openSignedIn(id)).reaches('working');
    const context = await browser.driver.createBrowserContext();
    onTestFinished(() => context.close());
    const tab = await openSignedIn(id, context);
    await tab.reaches('working');
    await tab.press('Force stop');
    await tab.reaches('idle');

    const [{ value }] = await context.cookies();
    const aborts = proxy.log.filter(({ body }) => body.includes('"abort"'));
    expect(aborts).toMatchObject([
      { isExtension: false, headers: { cookie: `pi_web_session=${value}` } },
    ]);
    expect(proxy.asked().filter(({ headers }) => headers.cookie?.includes(value))).toEqual([]);
  });
});
