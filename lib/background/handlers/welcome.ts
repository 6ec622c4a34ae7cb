import browser from 'webextension-polyfill';

export function welcomeOnInstall() {
  browser.runtime.onInstalled.addListener(async ({ reason }) => {
    if (reason !== 'install') return;
    // `url` is set only on a granted site, where the user may be busy with a hung run.
    const [current] = await browser.tabs.query({ active: true, lastFocusedWindow: true });
    const mayBeInApp = current?.url?.startsWith('http') || current?.status === 'loading';
    await browser.tabs.create({ url: browser.runtime.getURL('welcome.html'), active: !mayBeInApp });
  });
}
