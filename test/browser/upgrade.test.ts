import { expect, onTestFinished, test } from 'vitest';
import headlines from '../fixtures/release-82a00e3/history-headlines.json';
import released from '../fixtures/release-82a00e3/storage.json';
import { bash } from '../rig/pi-web/page.ts';
import { usePiWeb } from '../rig/pi-web/suite.ts';

const { proxy, browser, watch, open } = usePiWeb();

async function store(items) {
  await browser.inExtension((all) => chrome.storage.local.set(all), items);
  onTestFinished(() => browser.inExtension(() => chrome.storage.local.clear()));
}

test("the options show all of the first release's settings, sites, profiles and history", async () => {
  await store(released);
  const { page } = await browser.openAdvanced();
  const all = (selector, name) =>
    page.$$eval(selector, (found, key) => found.map((it) => it.dataset[key] ?? it.innerText), name);

  await expect.poll(() => all('.history .state-name')).toEqual(headlines);
  expect(await all('[data-site]', 'site')).toEqual(Object.keys(released.settings.sites).sort());
  expect(await all('[data-profile]', 'profile')).toEqual(Object.keys(released.profiles).sort());
  const fields = await page.$$eval('input', (found) => found.map(({ value }) => value));
  expect(fields).toEqual(expect.arrayContaining(['90', '240', '900']));
});

test('the overlay is where the user had moved it in the first release', async () => {
  const cornerOf = async (tab) => {
    const { x, y, width, height } = await (await tab.find('.pill')).boundingBox();
    return [Math.round(x + width), Math.round(y + height)];
  };
  const { id, tab } = await watch('Moved', bash('sleep 3600'));
  await tab.reaches('working');
  const [right, bottom] = await cornerOf(tab);

  const [origin] = Object.keys(released.seenSites);
  await store({ [`offset ${proxy.origin}`]: released[`offset ${origin}`] });
  const reopened = await open(id);
  await expect.poll(() => cornerOf(reopened)).toEqual([right - 32, bottom - 48]);
});
