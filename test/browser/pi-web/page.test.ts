import { expect, test } from 'vitest';
import { violations } from '../../rig/accessibility.ts';
import { serve } from '../../rig/loopback.ts';
import {
  bash,
  composerIsFree,
  neverReturns,
  pressNativeStop,
  setTheme,
  showsStop,
  type,
} from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { longToolName } from '../../rig/pi-web/troublemaker.ts';

const { pi, proxy, browser, watch, open, setSite } = usePiWeb({ companion: true });
const hookHangs = bash('hang before call');
const boxOf = async ({ page }, selector) => (await page.waitForSelector(selector)).boundingBox();

test('an ignored Escape is noticed, but not one that closes our card', async () => {
  const { tab } = await watch('by key', hookHangs);
  await tab.openCard();
  await tab.page.keyboard.press('Escape');
  await expect.poll(() => tab.page.$('unstick-overlay >>> .card')).toBeNull();
  const aborts = () => proxy.log.filter(({ body }) => body.includes('"abort"'));

  await type(tab, 'x');
  expect(aborts()).toEqual([]);
  await tab.page.keyboard.press('Escape');
  await tab.reaches('stuck');
  expect(aborts()).not.toEqual([]);
});

test("an Escape that closes one of the app's dialogs is not a Stop", async () => {
  const { tab } = await watch('a dialog first', { calls: [['asks_first', {}]] }, neverReturns);
  await (await tab.page.waitForSelector('[role=dialog] button')).press('Escape');
  await expect.poll(() => tab.text()).toContain('never_returns');
  await expect.poll(() => tab.text()).toContain('quiet 0:1');
  expect(await tab.state()).toBe('working');
});

test('an ignored Stop is noticed in Chinese', async () => {
  const { tab } = await watch('in Chinese', hookHangs);
  await tab.page.evaluate(() => localStorage.setItem('pi-locale', 'zh-CN'));
  await tab.page.reload();
  await tab.page.waitForSelector('button[title="停止 Agent"]');
  await tab.page.evaluate(() => localStorage.removeItem('pi-locale'));
  await tab.reaches('working');
  await pressNativeStop(tab);
  await tab.reaches('stuck');
});

test('the one overlay follows navigation', async () => {
  const resting = await pi.run('resting');
  const { tab } = await watch('running', neverReturns);
  await tab.click('div[title="resting"]');
  await tab.reaches('idle');
  expect(await tab.page.evaluate(() => location.search)).toContain(resting);
  expect(await tab.text()).toBe('');
  await tab.click('div[title="running"]');
  await tab.reaches('working');
  expect(await tab.page.$$('unstick-overlay')).toHaveLength(1);
});

test('a page that missed the end of its run is refreshed, with no abort', async () => {
  const id = await pi.run('stale', bash('sleep 3600'));
  // The page gets no events, and never reaches its own check, which comes every 15 s.
  const deafen = () => {
    window.EventSource = class extends EventTarget {
      close() {}
    };
    const every = setInterval;
    window.setInterval = (action, ms) => every(action, ms >= 10_000 ? 2 ** 30 : ms);
  };
  const tab = await open(id, { before: (page) => page.evaluateOnNewDocument(deafen) });
  await tab.reaches('working');
  await expect.poll(() => showsStop(tab)).toBe(true);
  await pi.command(id, { type: 'abort' });
  await composerIsFree(tab);
  expect(proxy.commands()).toEqual([]);
});

test("a script's click does nothing", async () => {
  await setSite({ slowS: 1 });
  const { id, tab } = await watch('untrusted', neverReturns);
  await tab.reaches('slow');
  await (await tab.button('Force stop')).evaluate((button) => button.click());
  await tab.press('Keep waiting');
  await tab.reaches('waiting');
  expect(proxy.commands()).toEqual([]);
  expect(await pi.isRunning(id)).toBe(true);
});

test("another page's POST is still refused, and that page is left alone", async () => {
  const id = await pi.run('guarded', neverReturns);
  await (await browser.open(pi.url(id))).reaches('working');
  const asked = [];
  const other = await serve((request, response) => {
    asked.push(request.url);
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end('<link rel="icon" href="data:,"><p>Hello');
  });
  await (await open(id)).reaches('working');
  const tab = await browser.open(other.origin);
  for (const origin of [pi.origin, proxy.origin]) {
    await tab.page.evaluate(
      (url) =>
        fetch(url, { method: 'POST', mode: 'no-cors', body: '{"type":"abort"}' }).then(() => {}),
      `${origin}/api/agent/${id}`,
    );
  }
  expect(
    proxy.log.filter(({ method, headers }) => method === 'POST' && headers.origin === other.origin),
  ).toMatchObject([{ status: 403 }]);
  expect(await pi.isRunning(id)).toBe(true);
  expect(await tab.page.evaluate(() => document.body.innerHTML)).toBe('<p>Hello</p>');
  expect(asked).toEqual(['/']);
  await other.close();
});

test('the overlay is accessible in both themes, fits 360 px, and can be moved', async () => {
  await setSite({ stuckS: 1 });
  const { tab } = await watch('looks', {
    calls: [['never_returns', { note: 'long '.repeat(200) }]],
  });
  await tab.reaches('stuck');
  for (const theme of ['dark', 'light']) {
    await setTheme(tab, theme);
    await tab.find(`[data-theme="${theme}"] .card`);
    expect(await violations(tab, 'unstick-overlay, unstick-badge')).toEqual([]);
  }

  await tab.page.setViewport({ width: 360, height: 640 });
  const fits = async () => {
    const dock = await boxOf(tab, 'unstick-overlay >>> .dock');
    const field = await boxOf(tab, '.chat-input-textarea');
    return (
      dock.x >= 0 && dock.y >= 0 && dock.x + dock.width <= 360 && dock.y + dock.height <= field.y
    );
  };
  await expect.poll(fits).toBe(true);

  const top = async () => (await boxOf(tab, 'unstick-overlay >>> .pill')).y;
  const before = await top();
  await (await tab.button('Move')).press('ArrowUp');
  await expect.poll(top).toBeCloseTo(before - 16);
  await tab.page.keyboard.press('Home');
  await expect.poll(top).toBeCloseTo(before);
});

test('the pill keeps above a composer that grows, moves, or is drawn late', async () => {
  const { tab } = await watch('placed', neverReturns);
  const field = await tab.page.waitForSelector('.chat-input-textarea');
  const room = () => tab.roomAbove('fieldset:has(.chat-input-textarea) > div');
  const usual = await room();
  expect(usual).toBeGreaterThan(0);

  await field.evaluate(({ style }) => style.setProperty('min-height', '200px'));
  await room();
  expect(await room()).toBeCloseTo(usual, 0);

  const whole = await field.evaluateHandle((element) => element.closest('fieldset'));
  await whole.evaluate(({ style }) => style.setProperty('translate', '0 -100px'));
  await expect.poll(room).toBeCloseTo(usual, 0);

  const spot = await whole.evaluateHandle((element) => {
    const marker = new Comment();
    element.replaceWith(marker);
    return marker;
  });
  await expect
    .poll(async () => (await boxOf(tab, 'unstick-overlay >>> .pill')).y)
    .toBeGreaterThan(700);
  await spot.evaluate((marker, element) => marker.replaceWith(element), whole);
  expect(await room()).toBeCloseTo(usual, 0);
});

test('a call whose tool has a very long name gets its badge', async () => {
  const { tab } = await watch('long name', { calls: [[longToolName, {}]] });
  await expect
    .poll(async () => (await tab.badges()).map(({ beside }) => beside))
    .toContainEqual(expect.stringContaining(longToolName));
});
