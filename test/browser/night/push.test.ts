import { afterEach, expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { freePort } from '../../rig/loopback.ts';
import { startNtfy } from '../../rig/ntfy.ts';
import { says } from '../../rig/setbacks.ts';
import { use, useBrowser } from '../../rig/suite.ts';

const [ntfy, browser] = [use(startNtfy), useBrowser()];
afterEach(() => browser.setSettings());
const saved = async () => (await browser.stored('settings'))?.push;

test("Test shows the real server's answer, and a bad address changes nothing", async () => {
  const options = await browser.openPage('options');
  const url = `${ntfy.origin}/night`;
  await options.fill('[name=pushUrl]', url);
  await options.press('Test: Push');
  await says(options, /not saved yet\.\s+200 \{.*"topic":"night"/s);
  expect(await ntfy.messages('night')).toMatchObject([{ title: 'Unstick' }]);
  await options.press('Save: Push');
  await says(options, 'Saved');

  for (const [typed, words] of [
    ['my topic', 'not a web address'],
    [ntfy.origin, 'ends with your topic'],
  ]) {
    await options.fill('[name=pushUrl]', typed);
    await options.press('Save: Push');
    await says(options, words);
  }
  expect(await violationsInBothThemes(options)).toEqual([]);
  await options.fill('[name=pushUrl]', `${ntfy.origin}/no/such/place`);
  await options.press('Test: Push');
  await says(options, /refused it \(HTTP 404\)\.\s+404 /);
  await options.fill('[name=pushUrl]', `http://127.0.0.1:${await freePort()}/night`);
  await options.press('Test: Push');
  await says(options, 'could not be reached');
  expect(await saved()).toEqual({ url, format: 'ntfy' });
});

test('the heartbeat is pinged as soon as the switch is on, and its failure is shown', async () => {
  await browser.setSettings({ push: { heartbeatUrl: `${ntfy.origin}/beat/trigger` } });
  const popup = await browser.openPage('popup');
  await popup.press('Look after my sessions');
  await expect.poll(() => ntfy.messages('beat')).toHaveLength(1);
  await popup.press('Look after my sessions');

  await browser.setSettings({ push: { heartbeatUrl: `${ntfy.origin}/no/such/place` } });
  await popup.page.bringToFront();
  await popup.press('Look after my sessions');
  await says(popup, 'The heartbeat was not delivered. The server refused it (HTTP 404)');
  await popup.press('Look after my sessions');
});
