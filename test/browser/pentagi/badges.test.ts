import { expect, test } from 'vitest';
import { everyState } from '../../rig/pentagi/scenes.ts';
import { usePentagi } from '../../rig/pentagi/suite.ts';
import { rowsOf, visit } from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

test('badges follow sorting, paging and virtual scrolling, with no request a row', async () => {
  const pentagi = await start();
  const stateOf = (id) => (id % 3 === 0 ? 'failed' : 'needs-you');
  for (let id = 1; id <= 120; id++) {
    const flow = pentagi.world.addFlow(`Flow ${id}`).startTask('Task');
    if (stateOf(id) === 'failed') flow.endTask('failed', 'No route');
    else flow.ask('May I?');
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

  // Besides the list of flows, there were a few batches for each of the five views.
  const others = pentagi.requests.filter(({ query }) => !query.get('query')?.startsWith('{flows'));
  expect(others.length).toBeLessThan(35);
});

test('a badge says when it is an assistant that works, and a row is numbered in the popup', async () => {
  const pentagi = await start();
  const assistant = pentagi.world.addFlow('Web shop').addAssistant('Helper').begin('Scan');
  assistant.call('browser', { url: 'https://lab.invalid/login' });
  const tab = await visit(browser, pentagi, '/flows');
  await expect
    .poll(async () => (await rowsOf(tab))[0]?.words)
    .toMatch('Working · assistant · browser');
  const { page } = await browser.openPage('popup');
  await expect
    .poll(() => page.$$eval('[data-session]', (rows) => rows.map((row) => row.textContent)))
    .toContainEqual(expect.stringMatching(/#1 Web shop.*Assistant 1.*browser/));
});

test('v2.0.0, which lists no tool calls, still gets its badges', async () => {
  const pentagi = await start('v2.0.0');
  everyState(pentagi.world);
  const tab = await visit(browser, pentagi, '/flows');
  await expect
    .poll(async () => (await rowsOf(tab)).map(({ words }) => words).slice(0, 5))
    .toEqual(['Working', 'Slow', 'Working', 'Never started', 'Needs you']);
});
