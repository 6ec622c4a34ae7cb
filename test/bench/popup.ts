import { setTimeout as delay } from 'node:timers/promises';
import { startPentagi } from '../rig/pentagi/server.ts';
import { visit } from '../rig/pentagi/visit.ts';
import { until } from '../rig/until.ts';
import { part, spread, trials } from './tools.ts';

const count = 100;

/** In the popup, before its own scripts: the time until the frame that has all the rows is drawn. */
function timeRows(wanted) {
  window.drawn = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelectorAll('[data-session]').length < wanted) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { subtree: true, childList: true });
  });
}

export const popup = part(async ({ row, own, browser }) => {
  const [unstick, pentagi] = [await browser(), await own(startPentagi())];
  for (let id = 1; id <= count; id++)
    pentagi.world.addFlow(`Flow ${id}`).startTask('Map the lab host');
  await visit(unstick, pentagi, '/flows');
  const first = await unstick.openPage('popup');
  await until('all are listed', async () => (await first.rows()).length === count);
  await first.close();

  const samples = [];
  for (let trial = 0; trial < trials; trial++) {
    const tab = await unstick.open(unstick.extensionUrl('popup.html'), {
      async before(page) {
        await page.setViewport({ width: 400, height: 600 });
        await page.evaluateOnNewDocument(timeRows, count);
        // A real popup needs no new tab.
        await delay(1000);
      },
    });
    const at = await tab.page.evaluate(() => window.drawn);
    const loadedAt = await tab.page.evaluate(
      () => performance.getEntriesByType('navigation')[0].domContentLoadedEventStart,
    );
    samples.push([at - loadedAt, loadedAt]);
    await tab.close();
  }
  const [drawn, loading] = [0, 1].map((at) => spread(samples.map((sample) => sample[at])));
  row(
    `The popup's files loaded → its rows drawn, ${count} sessions (stand-in)`,
    drawn,
    `loading them, before that: ${loading}`,
    'median ≤ 150 ms',
    drawn.median <= 150,
  );
});
