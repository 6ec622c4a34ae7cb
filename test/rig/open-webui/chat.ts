import { richComposer } from '../rich-composer.ts';
import { until } from '../until.ts';

const options = ['Berlin', 'Lyon'].map((label) => ({ label, description: `The one in ${label}` }));

const cookie = (value) => ({
  name: 'token',
  value,
  domain: '127.0.0.1',
  httpOnly: true,
  path: '/',
  sameSite: 'Lax',
});

export default {
  cookie,
  ...richComposer('#chat-input'),
  shell: (command) => ['shell', { command }],
  hungCall: ['sync_inventory', { warehouse: 'north' }],
  question: [
    'ask_user',
    { questions: [{ id: 'where', header: 'Warehouse', question: 'Which warehouse?', options }] },
  ],
  /** It takes its room from the transcript, which the app doesn't always scroll to make up for that. */
  questionPanel: { selector: 'form:has(#message-input-container) section', roomPx: 221 },
  setTheme: ({ page }, theme) =>
    page.evaluate((it) => document.documentElement.setAttribute('class', it), theme),
  stopButton: '#message-input-container button[aria-label="Stop"]',

  /** With what the page's own form would have stored. The server limits how often one signs in. */
  async open(browser, app, id) {
    const tab = await browser.open('about:blank');
    await browser.driver.setCookie(cookie(app.token));
    await tab.page.evaluateOnNewDocument((token) => {
      if (!localStorage.sidebar) Object.assign(localStorage, { token, sidebar: true });
    }, app.token);
    await tab.go(app.url(id));
    await until('the chat is shown', () => tab.page.$('#chat-input'), { timeoutMs: 60_000 });
    return tab;
  },
};
