import { expect, test } from 'vitest';
import { remoteHost } from '../rig/browser.ts';
import { bash, draft, type } from '../rig/pi-web/page.ts';
import { usePiWeb } from '../rig/pi-web/suite.ts';

const { pi, proxy, browser } = usePiWeb();

/** A release that has renamed the field on which all watching rests. */
function futureRelease({ url }, response, forward) {
  if (url === '/api/app-update') response.end('{"currentVersion":"99.1.0"}');
  else forward({ text: (text) => text.replace('runningSessionIds', 'busySessionIds') });
}

async function paste(tab) {
  await tab.page.bringToFront();
  await type(tab, '');
  await tab.page.keyboard.down('Control');
  await tab.page.keyboard.press('v');
  await tab.page.keyboard.up('Control');
}

// Only the first has `navigator.clipboard`.
test.for(['127.0.0.1', remoteHost])(
  'on %s, a failure on a newer version says so, and its report can be pasted',
  async (host) => {
    const origin = `http://${host}:${proxy.port}`;
    if (host === remoteHost) {
      await browser.acceptPromptFor(`http://${remoteHost}/*`);
      const options = await browser.openPage('options');
      await options.fill('input[name=site]', origin);
      await options.press('Enable site');
    }
    const id = await pi.run('A private title', bash('sleep 3600'));
    const tab = await browser.open(`${origin}/?session=${id}`);
    await tab.reaches('working');
    proxy.setFault(futureRelease);
    const notice = /This is pi-web 99\.1\.0\. Unstick was tested up to \d/;
    await expect.poll(() => tab.text()).toMatch(notice);

    const popup = await browser.openPage('popup');
    await expect.poll(() => popup.text()).toMatch(notice);
    await tab.page.bringToFront();
    await tab.press('Copy report');
    await expect.poll(() => tab.text()).toContain('Copied');
    await paste(tab);
    await expect.poll(() => draft(tab)).toContain('not-understood, at `runningSessionIds`');
    expect(await draft(tab)).toContain(`version \`99.1.0\``);
    expect(await draft(tab)).not.toMatch(new RegExp(`private|${host}|${id}`));

    proxy.setFault(undefined);
    await tab.press('Retry');
    await tab.reaches('working');
    expect(await tab.text()).not.toMatch(notice);
  },
);
