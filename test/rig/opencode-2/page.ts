import { appears, goes } from '../opencode/page.ts';

// OpenCode 2's own controls.

export { appears, badgedTab, goes, has, requestDock, setTheme } from '../opencode/page.ts';

const editor = '[data-component="composer-editor"]';
export const stopButton =
  'button[data-action="composer-submit"]:has(use[href="#opencode-v2-icon-stop"])';
export const foldedGroup = '[data-component="collapsed-tool-group"]';
export const loginForm = '[data-component="connect-server"]';

export const draft = ({ page }) => page.$eval(editor, (field) => field.innerText.trim());

export async function type({ page }, text) {
  await (await page.waitForSelector(editor)).focus();
  // Focus by script puts the caret before a draft.
  await page.keyboard.press('End');
  await page.keyboard.type(text);
}

export async function send(tab, text) {
  await type(tab, text);
  await tab.page.keyboard.press('Enter');
}

/** Types the password into the form that the tab shows. */
export async function signIn(tab, password) {
  await appears(tab, loginForm);
  await tab.click(`${loginForm} ::-p-text(Use password)`);
  await (await tab.page.waitForSelector('input[name="password"]')).type(password);
  await tab.page.keyboard.press('Enter');
  await goes(tab, loginForm);
}

/** A tab on a session, signed in by a pairing link. */
export async function openPaired(browser, app, id, origin = app.origin) {
  const tab = await browser.open(await app.pairingUrl(origin));
  await tab.go(app.url(id, origin));
  return tab;
}
