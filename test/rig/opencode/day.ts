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
  const app = await borrowApp('opencode');
  const proxy = await startProxy(app.origin);
  const titles = ['Orders', 'Invoices'];
  const ids = [await app.run(titles[0]), await app.run(titles[1], ...healthyWork(10))];
  app.model.script('Work on', ...healthyWork(10));
  let shown = 0;
  const isRunning = async () => (await app.status(ids[shown])) !== 'idle';

  return {
    origin: proxy.origin,

    async open(browser) {
      const tab = await browser.open(app.url(ids[1], proxy.origin));
      await controls.appears(tab, tabOf(ids[1]));
      await tab.go(app.url(ids[0], proxy.origin));
      return tab;
    },

    async keepBusy(tab) {
      if (await isRunning()) return;
      await tab.reaches('idle');
      await controls.send(tab, 'Work on it');
      await until('the run begins', isRunning);
    },

    moves: {
      ...composerMoves(controls, menuRows),
      async 'switch session'(tab) {
        shown = 1 - shown;
        await tab.click(tabOf(ids[shown]));
        await controls.appears(tab, `[data-session-title] ::-p-text(${titles[shown]})`);
      },
      'double-click the review switch': (tab) =>
        tab.click('button[aria-controls="review-panel"]', { count: 2 }),
    },

    commands: () => unaskedCommands(proxy),
    close: () => proxy.close().then(app.close),
  };
}
