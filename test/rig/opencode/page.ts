import { until } from '../until.ts';

// OpenCode's own controls.

const editor = '[data-component="prompt-input"]';
export const stopButton = 'button[data-action="prompt-submit"][data-icon="stop"]';
export const requestDock = '[data-component="dock-prompt"]';
export const thinkingRow = '[data-timeline-row="Thinking"]';
export const runningCard = '[data-component="tool-part-wrapper"] [data-active="true"]';
export const badgedTab = '[data-titlebar-tab-link] unstick-badge';
export const menuItem = '[data-suggestion-id]';
export const failedCard = '[data-kind="tool-error-card"]';

export const has = async ({ page }, selector) => (await page.$(selector)) !== null;
export const appears = (tab, selector) => until(`${selector} appears`, () => has(tab, selector));
export const goes = (tab, selector) =>
  until(`${selector} goes`, async () => !(await has(tab, selector)));

export const draft = ({ page }) => page.$eval(editor, (field) => field.textContent);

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

export const setTheme = ({ page }, theme) =>
  page.evaluate((scheme) => {
    // How OpenCode's tabs tell each other of a change.
    dispatchEvent(new StorageEvent('storage', { key: 'opencode-color-scheme', newValue: scheme }));
  }, theme);
