import { until } from '../until.js';
import { ACCOUNT } from './api.js';

// What a user does in PentAGI's own page, or in the stand-in's.

const messageField = 'textarea[name="message"]';
// The warning's two buttons in Chromium, in Firefox, and in older Firefox.
const advancedButton = '>>> :is(#details-button, #advanced-button, #advancedButton)';
const proceedButton = '>>> :is(#proceed-link, #exception-button, #exceptionDialogButton)';

/** Opens a page, clicking through the browser's certificate warning. Says whether there was one. */
async function openPastWarning({ page }, url) {
  let wasWarned = false;
  // In Firefox, a `goto` that ends at the warning leaves an unhandled rejection inside Puppeteer.
  await page.evaluate((to) => void setTimeout(() => location.assign(to)), url);
  await until(`${url} is open`, async () => {
    if (await page.$('#root')) return true;
    const proceed = await page.$(proceedButton);
    const button = (await proceed?.isVisible()) ? proceed : await page.$(advancedButton);
    wasWarned ||= button !== null;
    await button?.click();
  });
  return wasWarned;
}

export const logIn = ({ page }, account = ACCOUNT) =>
  page.evaluate(async (body) => {
    const headers = { 'content-type': 'application/json', 'x-stand-in-page': '1' };
    await fetch('/api/v1/auth/login', { method: 'POST', headers, body });
  }, JSON.stringify(account));

/** A signed-in tab at `path`. No browser is told to ignore certificates. */
export async function visit(browser, { origin, account }, path) {
  const tab = await browser.open('about:blank');
  tab.wasWarned = await openPastWarning(tab, `${origin}/login`);
  await logIn(tab, account);
  await tab.go(`${origin}${path}`);
  return tab;
}

/** Waits until the overlay has found the composer, as it moves at that moment. */
export const overlayIsPlaced = ({ page }) =>
  page.waitForFunction(
    (field) => {
      const pill = document.querySelector('unstick-overlay')?.shadowRoot.querySelector('.pill');
      const composer = document.querySelector(field)?.form;
      return pill?.getBoundingClientRect().bottom <= composer?.getBoundingClientRect().top;
    },
    {},
    messageField,
  );

export async function visitFlow(browser, pentagi, flow, query = '') {
  const tab = await visit(browser, pentagi, `/flows/${flow.id}${query}`);
  await overlayIsPlaced(tab);
  return tab;
}

export async function pressNativeStop({ page }) {
  await (await page.waitForSelector(`form:has(${messageField}) .bg-destructive`)).click();
}

export async function type({ page }, text) {
  await (await page.waitForSelector(messageField)).type(text);
}

export const draft = ({ page }) => page.$eval(messageField, (field) => field.value);

export async function setTheme({ page }, theme) {
  await page.evaluate((name) => {
    document.documentElement.className = name;
  }, theme);
  await until(`it is ${theme}`, () => page.$(`unstick-badge >>> [data-theme="${theme}"]`));
}
