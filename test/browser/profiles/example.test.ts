import { expect, test } from 'vitest';
import { exampleFor } from '../../rig/example-profile.ts';
import { appears, stopButton, type } from '../../rig/opencode/page.ts';
import { useLossyProxy } from '../../rig/opencode/suite.ts';
import { overlays, retype, useProfiles } from '../../rig/profile-suite.ts';

const { app, browser, proxy, store, openHung } = useProfiles();
const lossy = useLossyProxy(app);

test("an ignored Stop is noticed by the profile's selector, and the popup names the app", async () => {
  await store({ [proxy.origin]: exampleFor(proxy.origin) });
  const loseAborts = (page) =>
    page.evaluateOnNewDocument(() => {
      const send = window.fetch;
      window.fetch = (request, ...rest) =>
        `${request.url ?? request}`.includes('/abort')
          ? new Promise(() => {})
          : send(request, ...rest);
    });
  const { tab } = await openHung('Ignored', { before: loseAborts });
  await tab.reaches('working');
  await tab.click(stopButton);
  await tab.reaches('stuck');

  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.text()).toContain('OpenCode by profile');
  await popup.press('Force stop');
  await tab.reaches('idle');
});

test("the page's own stop request is noticed with no selector, and is given its waitS", async () => {
  const profile = JSON.parse(exampleFor(lossy.origin));
  const stop = [{ ...profile.stop[0], waitS: 6 }];
  await store({ [lossy.origin]: JSON.stringify({ ...profile, stopButton: undefined, stop }) });
  async function pressEscape(title) {
    const { tab } = await openHung(title, { origin: lossy.origin });
    await tab.reaches('working');
    await appears(tab, stopButton);
    const states = await tab.recordStates();
    await type(tab, 'a');
    await tab.page.keyboard.press('Escape');
    return { tab, states };
  }

  lossy.setFault(({ url }, _, forward) => setTimeout(forward, url.endsWith('/abort') ? 6000 : 0));
  const slow = await pressEscape('Slow to stop');
  await slow.tab.reaches('idle');
  expect(await slow.states()).not.toContain('stuck');

  lossy.loseNextAbort();
  await (await pressEscape('Deaf')).tab.reaches('stuck');
});

test('a session that fails is offline alone, and is still stuck when it is back', async () => {
  await store({ [proxy.origin]: exampleFor(proxy.origin) });
  await browser.setSettings({ sites: { [proxy.origin]: { slowS: 1, stuckS: 8 } } });
  const good = await openHung('Good');
  const bad = await openHung('Bad');
  await bad.tab.reaches('stuck');
  const [goodStates, badStates] = [await good.tab.recordStates(), await bad.tab.recordStates()];
  proxy.setFault(({ url }, response, forward) =>
    url.includes(bad.id) ? response.writeHead(404).end() : forward(),
  );
  await bad.tab.reaches('offline');
  proxy.setFault(undefined);
  await bad.tab.reaches('stuck');
  expect(await badStates()).toEqual(['stuck', 'offline', 'stuck']);
  expect(await goodStates()).not.toContain('offline');

  const options = await browser.openAdvanced();
  await options.press('Edit');
  await options.fill('input[name=session]', bad.url);
  await options.press('Test', '.advanced');
  const verdict = await options.page.waitForSelector('.verdict');
  expect(await verdict.evaluate(({ innerText }) => innerText)).toMatch(/Stuck\s+sync_inventory/);
});

test.for([
  ['with', {}],
  ['without', { composer: undefined }],
])(
  "%s a composer in the profile, the pill is never drawn on the app's Stop",
  async ([, change]) => {
    const profile = { ...JSON.parse(exampleFor(proxy.origin)), ...change };
    await store({ [proxy.origin]: JSON.stringify(profile) });
    const watchFrames = (page) =>
      page.evaluateOnNewDocument(async (selector) => {
        window.seenAtStop = [];
        for (;;) {
          await new Promise(requestAnimationFrame);
          const box = document.querySelector(selector)?.getBoundingClientRect();
          const onTop = box && document.elementFromPoint(box.x + 8, box.y + 8);
          if (onTop) window.seenAtStop.push(onTop.localName);
        }
      }, stopButton);
    const { tab } = await openHung('Uncovered', { before: watchFrames });
    await tab.reaches('working');
    await expect.poll(() => tab.roomAbove(stopButton)).toBeGreaterThan(0);
    const seen = await tab.page.evaluate(() => window.seenAtStop);
    expect(seen).not.toEqual([]);
    expect(seen).not.toContain('unstick-overlay');
  },
);

test('an edit and a deletion reach an open tab, and a wrong stop is never a success', async () => {
  await store({ [proxy.origin]: exampleFor(proxy.origin) });
  const { id, tab } = await openHung('Edited');
  await tab.reaches('working');
  const options = await browser.openAdvanced();
  async function edit(from, to) {
    await options.page.bringToFront();
    await options.press('Edit');
    await retype(options, from, to);
    await options.press('Save profile');
    await tab.page.bringToFront();
  }

  await edit('"busy"', '"active"');
  await tab.reaches('offline');
  expect(await tab.text()).toContain('status[1].read.state found "busy"');
  await edit('"active"', '"busy"');
  await tab.reaches('working');
  await tab.page.$eval('unstick-overlay', (overlay) => overlay.setAttribute('id', 'old'));
  await edit('/abort', '/halt');
  await tab.page.waitForSelector('unstick-overlay:not(#old)');
  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toContain('It is still running');
  expect([await app.status(id), await overlays(tab)]).toEqual(['busy', 1]);

  await options.page.bringToFront();
  await options.press('Delete:');
  await options.press('Delete now');
  await expect.poll(() => overlays(tab)).toBe(0);

  // With the built-in backend switched on, a profile comes first for as long as it exists.
  await browser.setSettings();
  const backend = async () => (await browser.stored('seenSites'))?.[proxy.origin];
  await expect.poll(backend).toBe('opencode');
  await store({ [proxy.origin]: exampleFor(proxy.origin) });
  await expect.poll(backend).toBe('custom');
  await store({});
  await expect.poll(backend).toBe('opencode');
});

test('the worker runs no stored profile that is unsound, and no Test for a web page', async () => {
  const elsewhere = exampleFor(proxy.origin).replace('/session/{{id}}/abort', `${app.origin}/x`);
  await store({ [proxy.origin]: elsewhere });
  const { id, url, tab } = await openHung('Unsound');
  await tab.reaches('offline');
  expect(await tab.text()).toContain('profile has a mistake');

  const data = { source: exampleFor(proxy.origin), session: id };
  const response = await browser.inExtension(
    async (address, message) => {
      const { id: tabId } = (await chrome.tabs.query({})).find((one) => one.url === address);
      const func = (sent) => chrome.runtime.sendMessage(sent);
      const [{ result }] = await chrome.scripting.executeScript({
        target: { tabId },
        func,
        args: [message],
      });
      return JSON.stringify(result);
    },
    url,
    { id: 1, type: 'testProfile', data, timestamp: Date.now() },
  );
  expect(response).toContain('Not for web pages');
  expect(proxy.asked()).toEqual([]);
});
