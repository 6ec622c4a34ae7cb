import { borrowApp } from './borrow.ts';
import { until } from './until.ts';

// What the healthy days of the chat apps have in common.

/** A model that thinks, then runs a command that prints for 2 s, never the same one twice. */
export const healthyWork = (turns, shell = 'bash') =>
  Array.from({ length: turns }, (_, turn) => ({
    thinkMs: 1000,
    calls: [[shell, { command: `for n in 1 2 3 4; do echo ${turn} $n $$; sleep 0.5; done` }]],
  }));

/** Unstick's commands, and any abort: one relayed by a tab looks like the page's own. */
export const unaskedCommands = (proxy) =>
  proxy.log
    .filter(({ method }) => method !== 'GET')
    .filter(({ isExtension, url, body }) => isExtension || /abort|interrupt/.test(url + body))
    .map(({ method, url, body }) => `${method} ${url} ${body}`);

/** `menuRows` selects, by the key that opens a menu, a row at its foot, where the pill would be. */
export function composerMoves({ type, send, draft }, menuRows) {
  const clear = (tab) =>
    until('the composer is empty', async () => {
      await tab.page.keyboard.press('Backspace');
      return !/[^\s\u200b]/.test(await draft(tab));
    });

  async function withMenu(tab, key, close) {
    // A page that has just loaded may not have its menus yet.
    await until(`the ${key} menu opens`, async () => {
      await clear(tab);
      await type(tab, key);
      await tab.page.waitForSelector(menuRows[key], { timeout: 5000 });
      // One that has just changed its session may yet draw its composer anew.
      await tab.transitionsEnd();
      return (await draft(tab)).includes(key) && tab.page.$(menuRows[key]);
    });
    await close();
    await tab.page.waitForSelector(menuRows[key], { hidden: true });
    await clear(tab);
  }
  const dismiss = (key) => (tab) => withMenu(tab, key, () => tab.page.keyboard.press('Escape'));

  return {
    'close the / menu with Escape': dismiss('/'),
    'close the @ menu with Escape': dismiss('@'),
    'pick from the @ menu': (tab) =>
      withMenu(tab, '@', () => tab.click(menuRows['@'], { atEnd: true })),
    'steer with Enter': (tab) => send(tab, 'Work on the tests too'),
  };
}

/** For an app whose page needs a WebSocket, which the proxy doesn't carry. */
export async function unproxiedDay(name, chat, rowOf) {
  const app = await borrowApp(name);
  const work = healthyWork(10, chat.shell('')[0]);
  const ids = [await app.run('Orders'), await app.run('Invoices', ...work)];
  app.model.script('Work on', ...work);
  let shown = 0;

  return {
    origin: app.origin,
    open: (browser) => chat.open(browser, app, ids[0]),

    async keepBusy(tab) {
      if (await app.isRunning(ids[shown])) return;
      await tab.reaches('idle');
      await chat.send(tab, 'Work on it');
      await until('the run begins', () => app.isRunning(ids[shown]));
    },

    moves: {
      'steer with Enter': (tab) => chat.send(tab, 'Work on the tests too'),
      async 'switch session'(tab) {
        shown = 1 - shown;
        await tab.click(rowOf(ids[shown]));
        await tab.page.waitForFunction((id) => location.pathname.includes(id), {}, ids[shown]);
      },
    },

    close: app.close,
  };
}
