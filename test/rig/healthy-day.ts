import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished } from 'vitest';
import { until } from './until.ts';
import { recordNotifications } from './worker.ts';

/**
 * By app, the default export of `test/rig/<app>/day.ts`. It starts two healthy sessions, and gives:
 * - `origin`, and `open(browser)` for a tab on the first session;
 * - `keepBusy(tab)`, which sends a prompt with Enter if that tab's session is idle;
 * - `moves`, what a user does in the app's own page, each as `(tab) => …`;
 * - behind a proxy, `commands()`, whatever was sent that the user did not ask for; and `close()`.
 */
const days = Object.fromEntries(
  Object.entries(import.meta.glob('./*/day.ts', { import: 'default' })).map(([path, load]) => [
    path.split('/')[1],
    load,
  ]),
);
export const apps = Object.keys(days);

const lowLimits = { slowS: 4, stuckS: 10, autoStopS: 1 };
/** Longer than any app is given to obey a Stop, so that one wrongly seen in the last move shows. */
const lingerMs = 5000;

/** In the page. Storage carries the states across reloads, and from tab to tab. */
function noteStates() {
  const note = () => {
    for (const { dataset } of document.querySelectorAll('unstick-overlay, unstick-badge')) {
      localStorage.setItem(`seen ${dataset.state} ${dataset.reason ?? ''}`, '');
    }
  };
  note();
  const changes = {
    subtree: true,
    childList: true,
    attributeFilter: ['data-state', 'data-reason'],
  };
  new MutationObserver(note).observe(document, changes);
}

const statesSeen = ({ page }) =>
  page.evaluate(() =>
    Object.keys(localStorage).flatMap((key) => key.match(/^seen (.*)/)?.[1] ?? []),
  );

const isAlarm = (seen) =>
  /^(stuck|needs-you|failed|interrupted|never-started) |restarted$/.test(seen);

const isWatched = (tab) => until('Unstick is in the page', () => tab.state());

const movesInAnyApp = (browser) => ({
  async reload(tab) {
    await tab.page.reload();
    await isWatched(tab);
  },

  async 'look in a second tab'(tab) {
    const before = (page) => page.evaluateOnNewDocument(noteStates);
    const second = await browser.open(await tab.page.evaluate(() => location.href), { before });
    await isWatched(second);
    await second.close();
    await tab.page.bringToFront();
  },

  async 'double-click the pill'(tab) {
    await until('the pill is double-clicked', async () => {
      await (await tab.find('.toggle')).click({ count: 2 });
      return true;
    });
    // A card that is left open lies on the page by the user's own choice.
    await (await tab.page.$('unstick-overlay >>> .toggle[aria-expanded="true"]'))?.press('Enter');
  },
});

/** Makes every move once a round, in the order that `seed` gives, and expects Unstick to keep still. */
export async function expectHealthyDay(browser, app, { seed, rounds }) {
  const day = await (await days[app]())();
  onTestFinished(day.close);
  await browser.inExtension(() => chrome.storage.local.remove('history'));
  await browser.setSettings({ sites: { [day.origin]: lowLimits } });
  const notifications = await recordNotifications(browser);
  const tab = await day.open(browser);
  await tab.page.evaluateOnNewDocument(noteStates);
  await tab.page.evaluate(noteStates);

  const moves = { ...day.moves, ...movesInAnyApp(browser) };
  const names = Object.keys(moves);
  const round = fc.shuffledSubarray(names, { minLength: names.length });
  const made = [];
  let failure;
  try {
    for (const name of fc.sample(round, { seed, numRuns: rounds }).flat()) {
      made.push(name);
      await day.keepBusy(tab);
      await moves[name](tab);
    }
  } catch (error) {
    failure = error.message;
  }
  await delay(lingerMs);

  const states = await statesSeen(tab);
  const history = (await browser.stored('history')) ?? [];
  const found = {
    failure,
    wasSeenWorking: states.some((seen) => seen.startsWith('working')),
    alarms: states.filter(isAlarm),
    incidents: history.map(({ state, why }) => `${state} ${why}`),
    // An earlier test's server has truly gone away.
    notifications: (await notifications()).filter(({ id }) => id.includes(day.origin)),
    commands: day.commands?.() ?? [],
  };
  expect(found, `Seed ${seed}: ${made.join(', ')}`).toEqual({
    failure: undefined,
    wasSeenWorking: true,
    alarms: [],
    incidents: [],
    notifications: [],
    commands: [],
  });
}
