import { until } from './until.ts';

/** Gives `contents`, text or bytes, to a file input, as the browser's chooser would. */
export function chooseFile({ page }, inputName, contents) {
  return page.$eval(
    `input[name=${inputName}]`,
    (input, bytes) => {
      const chosen = new DataTransfer();
      chosen.items.add(new File([new Uint8Array(bytes)], 'mine.json'));
      input.files = chosen.files;
      input.dispatchEvent(new Event('change'));
    },
    [...Buffer.from(contents)],
  );
}

/** The text of the file that a button would have saved. */
export async function downloadBy(tab, button) {
  await tab.page.evaluate(() => {
    HTMLAnchorElement.prototype.click = async function download() {
      window.downloaded = await (await fetch(this.href)).text();
    };
  });
  await tab.press(button);
  return until('a file is saved', () => tab.page.evaluate(() => window.downloaded));
}

/** Gives a way to read the text that the page last put on the clipboard. */
export async function recordCopies({ page }) {
  await page.evaluate(() => {
    const write = navigator.clipboard.writeText.bind(navigator.clipboard);
    navigator.clipboard.writeText = (text) =>
      write(text).then(() => Object.assign(window, { copied: text }));
  });
  return () => page.evaluate(() => window.copied ?? '');
}
