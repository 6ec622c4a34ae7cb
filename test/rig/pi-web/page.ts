import { until } from '../until.ts';

// pi-web's own controls.

const composer = 'fieldset .chat-input-textarea';
const stopButton = 'button[title="Stop agent"], button[title="停止 Agent"]';

export const hungScript = [
  'ctx_execute',
  { language: 'shell', code: 'echo Migrating; sleep 3600', timeout: 600_000 },
];

export const neverReturns = { calls: [['never_returns', {}]] };
export const bash = (command) => ({ calls: [['bash', { command }]] });

export const pressNativeStop = (tab) => tab.click(stopButton);

export const showsStop = async ({ page }) => (await page.$(stopButton)) !== null;

export const composerIsFree = (tab) =>
  until('the composer is free', async () => !(await showsStop(tab)), { everyMs: 10 });

export const draft = ({ page }) => page.$eval(composer, (field) => field.value);

export async function type({ page }, text) {
  await (await page.waitForSelector(composer)).type(text);
}

export async function send(tab, text) {
  await type(tab, text);
  await tab.page.keyboard.press('Enter');
}

export async function attachImage({ page }) {
  await (await page.waitForSelector(composer)).evaluate(async (field) => {
    const canvas = new OffscreenCanvas(8, 8);
    canvas.getContext('2d');
    const file = new File([await canvas.convertToBlob()], 'a.png', { type: 'image/png' });
    const { files, items } = new DataTransfer();
    items.add(file);
    const input = field.ownerDocument.querySelector('input[type=file][accept^=image]');
    input.files = files;
    input.dispatchEvent(new Event('change', { bubbles: true }));
  });
  await page.waitForSelector('fieldset img');
}

export const pageShows = ({ page }, text) =>
  until(`the page shows "${text}"`, () =>
    page.evaluate((wanted) => document.body.innerText.includes(wanted), text),
  );

export const setTheme = ({ page }, theme) =>
  page.evaluate(
    (isDark) => document.documentElement.classList.toggle('dark', isDark),
    theme === 'dark',
  );

export const password = 'open sesame';

export const signIn = ({ page }) =>
  page.evaluate(async (body) => {
    await fetch('/api/web-auth', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body,
    });
  }, JSON.stringify({ password }));

/** From a stuck session on a server with no companion, to a free composer. */
export async function rescue(tab) {
  await tab.reaches('stuck');
  await tab.press('Force stop');
  await tab.press('Install and stop');
  await tab.reaches('idle');
  await composerIsFree(tab);
}
