import { richComposer } from '../rich-composer.ts';

const shell = (command, timeout = 3600) => ['terminal', { command, timeout }];

export default {
  ...richComposer('[data-testid="chat-input"]'),
  shell,
  hungCall: shell('sleep 3600'),
  themes: ['dark'],
  setTheme() {},
  stopButton: '[data-testid="interactive-chat-box"] [data-testid="stop-button"]',
  /** It takes its room from the transcript, which the app doesn't scroll to make up for that. */
  errorBanner: { selector: '[data-testid="error-message-banner"]', roomPx: 48 },
  /** Its page asks outside hosts for fonts and its newest version. */
  browserOptions: { isSealed: true },
  open: (browser, app, id, origin) =>
    browser.open(app.url(id, origin), {
      before: (page) =>
        page.evaluateOnNewDocument(() => localStorage.setItem('openhands-onboarded', '1')),
    }),
};
