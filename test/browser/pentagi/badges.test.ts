import { expect, test } from 'vitest';
import { everyState } from '../../rig/pentagi/scenes.ts';
import { usePentagi } from '../../rig/pentagi/suite.ts';
import { rowsOf, visit } from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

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
