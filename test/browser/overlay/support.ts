import { until } from '../../rig/until.ts';

/** The box of one of the overlay's buttons, once it is there. */
export const boxOfButton = async (tab, name) =>
  (await until(`"${name}" is shown`, () => tab.button(name))).boundingBox();

export const middleOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];

/** What a click at a point would hit: the name of one of our buttons, `overlay` or `app`. */
export const hitAt = ({ page }, [x, y]) =>
  page.evaluate(
    (...point) => {
      const root = document.elementFromPoint(...point)?.shadowRoot;
      if (root?.host.localName !== 'unstick-overlay') return 'app';
      const button = root.elementFromPoint(...point).closest('button');
      return button ? (button.ariaLabel ?? button.textContent) : 'overlay';
    },
    x,
    y,
  );

/** Whether the overlay takes clicks anywhere inside one of the app's elements. Fails if they don't meet. */
export const coversPartOf = ({ page }, selector) =>
  page.$eval(selector, (element) => {
    const overlay = document.querySelector('unstick-overlay');
    const theirs = element.getBoundingClientRect();
    const hits = [];
    for (const panel of overlay.shadowRoot.querySelectorAll('.pill, .card')) {
      const ours = panel.getBoundingClientRect();
      const inside = (near, far) => [
        Math.max(ours[near], theirs[near]) + 8,
        Math.min(ours[far], theirs[far]) - 8,
      ];
      const [[left, right], [top, bottom]] = [inside('left', 'right'), inside('top', 'bottom')];
      for (let x = left; x < right; x += 16) {
        for (let y = top; y < bottom; y += 8) hits.push(document.elementFromPoint(x, y));
      }
    }
    if (hits.length === 0) throw new Error('It does not meet the overlay');
    return hits.includes(overlay);
  });

/** The page's elements that would take a click on the pill or the card. */
export const elementsOver = ({ page }) =>
  page.evaluate(() => {
    const overlay = document.querySelector('unstick-overlay');
    const hits = new Set();
    for (const panel of overlay.shadowRoot.querySelectorAll('.pill, .card')) {
      const { left, right, top, bottom } = panel.getBoundingClientRect();
      for (let x = left + 12; x < right - 12; x += 8) {
        for (let y = top + 8; y < bottom - 8; y += 8) hits.add(document.elementFromPoint(x, y));
      }
    }
    return [...hits].filter((hit) => hit !== overlay).map(({ outerHTML }) => outerHTML);
  });

/** The name of our control that has the focus, or the tag of the page's. */
export const focused = ({ page }) =>
  page.evaluate(() => {
    const ours = document.activeElement.shadowRoot?.activeElement;
    if (!ours) return document.activeElement.localName;
    return ours.matches('.toggle') ? 'pill' : (ours.ariaLabel ?? ours.textContent);
  });

export const hasCard = async ({ page }) => (await page.$('unstick-overlay >>> .card')) !== null;

export async function pressByKey(tab, name) {
  await (await until(`"${name}" is shown`, () => tab.button(name))).press('Enter');
}

/** Two clicks on one spot, the second as soon as `hasChanged`. False if that took too long for a double click. */
export async function doubleClick({ page }, point, hasChanged) {
  const startedAt = Date.now();
  await page.mouse.click(...point);
  await until('the first click has had its effect', hasChanged, { everyMs: 5 });
  if (Date.now() - startedAt > 450) return false;
  await page.mouse.click(...point);
  return true;
}
