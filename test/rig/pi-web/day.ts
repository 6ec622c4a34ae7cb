import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { borrowApp } from '../borrow.ts';
import { composerMoves, healthyWork, unaskedCommands } from '../chat-day.ts';
import { startProxy } from '../proxy.ts';
import { until } from '../until.ts';
import * as controls from './page.ts';

const menuRows = {
  '/': 'fieldset button ::-p-text(/copy)',
  '@': '::-p-xpath(//fieldset//button[contains(., "stock.md")])',
};

export default async function startDay() {
  const pi = await borrowApp('pi-web');
  const proxy = await startProxy(pi.origin);
  await writeFile(join(pi.project, 'stock.md'), '');
  const titles = ['Orders', 'Invoices'];
  const ids = [await pi.run(titles[0]), await pi.run(titles[1], ...healthyWork(10))];
  pi.model.script('Work on', ...healthyWork(10));
  let shown = 0;

  return {
    origin: proxy.origin,
    open: (browser) => browser.open(`${proxy.origin}/?session=${ids[shown]}`),

    async keepBusy(tab) {
      if (await pi.isRunning(ids[shown])) return;
      await tab.reaches('idle');
      await controls.composerIsFree(tab);
      await controls.send(tab, 'Work on it');
      await until('the run begins', () => pi.isRunning(ids[shown]));
    },

    moves: {
      ...composerMoves(controls, menuRows),
      async 'switch session'(tab) {
        shown = 1 - shown;
        await tab.click(`div[title="${titles[shown]}"]`);
        await tab.page.waitForFunction((id) => location.search.includes(id), {}, ids[shown]);
        await tab.page.waitForSelector('fieldset[aria-busy="false"]');
      },
      'double-click the sound switch': (tab) =>
        tab.click('button[title$="completion sound"]', { count: 2 }),
    },

    commands: () => unaskedCommands(proxy),
    close: () => proxy.close().then(pi.close),
  };
}
