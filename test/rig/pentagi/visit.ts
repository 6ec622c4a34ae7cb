import { until } from '../until.ts';
import { ACCOUNT } from './api.ts';

// What a user does in PentAGI's own page, or in the stand-in's.

const messageField = 'textarea[name="message"]';
const composer = `form:has(${messageField})`;

/** Runs in the page: where to click next on a certificate warning, of Chromium or Firefox. */
function findWayOn() {
  if (document.querySelector('#root')) return 'arrived';
  const root = document.querySelector('net-error-card')?.shadowRoot ?? document;
  const button = [
    root.querySelector('#proceed-link, #exception-button, #exceptionDialogButton'),
    root.querySelector('#details-button, #advanced-button, #advancedButton'),
  ].find((candidate) => candidate?.checkVisibility());
  if (!button) return undefined;
  button.scrollIntoView();
  const [{ x, y, width, height }] = button.getClientRects();
  return [x + width / 2, y + height / 2];
}

/** Opens a page, clicking through the browser's certificate warning. Says whether there was one. */
async function openPastWarning({ page }, url) {
  let wasWarned = false;
  // At Firefox's warning, Puppeteer's `goto` and `$` leave unhandled rejections of their own.
  await page.evaluate((to) => void setTimeout(() => location.assign(to)), url);
  await until(`${url} is open`, async () => {
    const way = await page.evaluate(findWayOn);
    if (!Array.isArray(way)) return way;
    wasWarned = true;
    await page.mouse.click(...way);
  });
  // A click that leaves the page can be cut off with its button still down.
  await page.mouse.reset();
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
export const overlayIsPlaced = (tab) =>
  until('the pill is above the composer', async () => (await tab.roomAbove(composer)) >= 0);

export async function visitFlow(browser, pentagi, flow, query = '') {
  const tab = await visit(browser, pentagi, `/flows/${flow.id}${query}`);
  await overlayIsPlaced(tab);
  return tab;
}

export const pressNativeStop = (tab) => tab.click(`${composer} .bg-destructive`);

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

/** Each row's own id, beside what its badge says. */
export const rowsOf = ({ page }) =>
  page.$$eval('tbody tr:not([aria-hidden])', (rows) =>
    rows.map((row) => {
      const badge = row.querySelector('unstick-badge');
      const words = badge?.shadowRoot.querySelector('.unstick').textContent;
      return { id: row.cells[0].textContent, words, ...badge?.dataset };
    }),
  );
