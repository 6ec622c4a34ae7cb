import { borrowApp } from '../borrow.ts';
import { composerMoves, healthyWork, unaskedCommands } from '../chat-day.ts';
import { startProxy } from '../proxy.ts';
import { until } from '../until.ts';
import * as controls from './page.ts';

const menuRows = {
  '/': '[data-suggestion-id="session.new"]',
  '@': '[data-suggestion-id="agent:lead"]',
};
const tabOf = (id) => `[data-titlebar-tab-link][href$="${id}"]`;

export default async function startDay() {
  const app = await borrowApp('opencode-2');
  const proxy = await startProxy(app.origin);
  const work = healthyWork(10, 'shell');
  const ids = [await app.run('Orders'), await app.run('Invoices', ...work)];
  app.model.script('Work on', ...work);
  let shown = 0;

  return {
    origin: proxy.origin,

    async open(browser) {
      const tab = await controls.openPaired(browser, app, ids[1], proxy.origin);
      await controls.appears(tab, tabOf(ids[1]));
      await tab.go(app.url(ids[0], proxy.origin));
      return tab;
    },

    async keepBusy(tab) {
      if (await app.isRunning(ids[shown])) return;
      await tab.reaches('idle');
      await controls.send(tab, 'Work on it');
      await until('the run begins', () => app.isRunning(ids[shown]));
    },

    moves: {
      ...composerMoves(controls, menuRows),
      async 'switch session'(tab) {
        shown = 1 - shown;
        await tab.click(tabOf(ids[shown]));
        await controls.appears(tab, `[data-active="true"] ${tabOf(ids[shown])}`);
      },
    },

    commands: () => unaskedCommands(proxy),
    close: () => proxy.close().then(app.close),
  };
}
