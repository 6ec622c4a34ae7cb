import { expect, inject, onTestFinished, test } from 'vitest';
import { unpack } from '../rig/archives.ts';
import { startBrowser } from '../rig/browser.ts';
import { hungScript, pageShows, pressNativeStop, rescue, send } from '../rig/pi-web/page.ts';
import { useApp } from '../rig/suite.ts';

const pi = useApp('pi-web');

test('the released archive frees a hung session', async () => {
  const extensionDir = unpack(inject('browser') === 'firefox' ? 'firefox' : 'chrome');
  const browser = await startBrowser(inject('browser'), { extensionDir });
  onTestFinished(browser.close);
  const id = await pi.run('migrate', { calls: [hungScript] });
  const tab = await browser.open(pi.url(id));
  await tab.reaches('working');
  await pressNativeStop(tab);
  await rescue(tab);

  expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  await send(tab, 'next');
  await pageShows(tab, 'Answered: next');
});
