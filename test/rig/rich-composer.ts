/** The controls of a composer whose field is a `contenteditable`. */
export function richComposer(field) {
  async function type({ page }, text) {
    await (await page.waitForSelector(field)).focus();
    await page.keyboard.press('End');
    await page.keyboard.type(text);
  }
  return {
    type,
    draft: ({ page }) => page.$eval(field, (it) => it.innerText.trim()),
    async send(tab, text) {
      await type(tab, text);
      await tab.page.keyboard.press('Enter');
    },
  };
}
