import { expect, test } from 'vitest';
import { everyState } from '../../rig/pentagi/scenes.ts';
import { usePentagi } from '../../rig/pentagi/suite.ts';
import { visit } from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

/** Each row's own id, beside what its badge says. */
const rowsOf = ({ page }) =>
  page.$$eval('tbody tr:not([aria-hidden])', (rows) =>
    rows.map((row) => {
      const badge = row.querySelector('unstick-badge');
      const words = badge?.shadowRoot.querySelector('.unstick').textContent;
      return { id: row.cells[0].textContent, words, ...badge?.dataset };
    }),
  );

test('behind a self-signed certificate, list, sidebar and header show every state', async () => {
  const pentagi = await start();
  const { stuck } = everyState(pentagi.world);
  const tab = await visit(browser, pentagi, '/flows');
  expect(tab.wasWarned).toBe(true);
  await expect
    .poll(async () => (await rowsOf(tab)).map(({ state, words }) => `${state}: ${words}`))
    .toEqual([
      expect.stringMatching(/^working: Running · terminal · quiet \d+:\d\d$/),
      expect.stringMatching(/^stuck: Stuck · terminal · quiet \d+:\d\d$/),
      expect.stringMatching(/^slow: Slow · terminal/),
      'never-started: Never started',
      'needs-you: Asking you',
      'idle: Ready for input',
      'failed: Task failed',
      'finished: Finished',
    ]);

  const layout = () =>
    tab.page.$$eval('td', (cells) => cells.map((cell) => [cell.offsetWidth, cell.offsetHeight]));
  const withBadges = await layout();
  const hiding = await tab.page.addStyleTag({ content: 'unstick-badge { display: none }' });
  expect(await layout()).toEqual(withBadges);
  await hiding.evaluate((style) => style.remove());

  // A click on the badge is a click on its row.
  await (await tab.page.$(`td unstick-badge[data-session="${stuck.id}"] >>> .badge`)).click();
  await tab.reaches('stuck');
  const states = (where) =>
    tab.page.$$eval(`${where} unstick-badge`, (all) => all.map(({ dataset }) => dataset.state));
  await expect.poll(() => states('header')).toEqual(['stuck']);
  expect(await states('aside')).toEqual(['working', 'stuck', 'slow', 'never-started', 'needs-you']);

  await tab.click('a[href="/flows"]');
  await expect.poll(() => states('tbody')).toHaveLength(8);
  expect(await states('header')).toEqual([]);
  expect(await tab.state()).toBeUndefined();
  expect(pentagi.world.commands).toEqual([]);
});

test('badges follow sorting, paging and virtual scrolling, with no request a row', async () => {
  const pentagi = await start();
  const stateOf = (id) => (id % 3 === 0 ? 'finished' : 'idle');
  for (let id = 1; id <= 120; id++) {
    pentagi.world.addFlow(`Flow ${id}`, { status: id % 3 === 0 ? 'finished' : 'waiting' });
  }
  const tab = await visit(browser, pentagi, '/flows');
  const shows = (first, count, step = 1) => {
    const ids = Array.from({ length: count }, (_, index) => first + index * step);
    const rows = ids.map((id) => ({ id: `${id}`, session: `${id}`, state: stateOf(id) }));
    return expect.poll(() => rowsOf(tab)).toMatchObject(rows);
  };

  await shows(120, 10, -1);
  await tab.click('#next');
  await shows(110, 10, -1);
  await tab.click('#sort');
  await shows(11, 10);
  await tab.click('#all');
  await shows(1, 20);
  await tab.page.$eval('#scroller', (scroller) => scroller.scrollTo(0, 65 * 70));
  await shows(71, 20);

  // Every request is one of the two that cover all rows: the census, or their tasks.
  const queries = pentagi.requests.map(({ query }) => query.get('query'));
  const isBatch = (query) => query.startsWith('{flows') || query.match(/tasks\(/g).length >= 5;
  expect(queries.filter((query) => !isBatch(query))).toEqual([]);
});

test('v2.0.0, which lists no tool calls, still gets its badges', async () => {
  const pentagi = await start('v2.0.0');
  everyState(pentagi.world);
  const tab = await visit(browser, pentagi, '/flows');
  await expect
    .poll(async () => (await rowsOf(tab)).map(({ words }) => words).slice(0, 5))
    .toEqual(['Running', 'Slow', 'Running', 'Never started', 'Asking you']);
});
