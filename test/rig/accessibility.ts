import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const axeSource = readFileSync(
  createRequire(import.meta.url).resolve('axe-core/axe.min.js'),
  'utf8',
);

/** What axe-core finds wrong with a page, or with the elements that `selector` names. */
export async function violations({ page }, selector) {
  await page.evaluate(`globalThis.axe || (() => { ${axeSource} })(); undefined`);
  return page.evaluate(async (within) => {
    const { violations } = await axe.run(within ?? document);
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  }, selector);
}

/** The extension's own pages follow the system, unless their root names a theme. */
export const setPageTheme = ({ page }, theme) =>
  page.evaluate((name) => document.documentElement.setAttribute('data-theme', name), theme);

/** The violations of one of the extension's own pages, light and dark. */
export async function violationsInBothThemes(tab) {
  const found = [];
  for (const theme of ['light', 'dark']) {
    await setPageTheme(tab, theme);
    found.push(...(await violations(tab)));
  }
  return found;
}
