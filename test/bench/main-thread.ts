import { setTimeout as delay } from 'node:timers/promises';
import { startPentagi } from '../rig/pentagi/server.ts';
import { visit } from '../rig/pentagi/visit.ts';
import { bash } from '../rig/pi-web/page.ts';
import { startPiWeb } from '../rig/pi-web/server.ts';
import { forceStop, inHungTab } from './stops.ts';
import { part, profile, spread } from './tools.ts';

const windowMs = 15_000;
const percent = (ms, ofMs) => `${((100 * ms) / ofMs).toFixed(2)}%`;

export const streaming = part(async ({ row, own, browser }) => {
  const pi = await own(startPiWeb());
  const watch = async (where) => {
    const tab = await where.open(
      pi.url(await pi.run(`Streams ${crypto.randomUUID()}`, { dripMs: 25 })),
    );
    await delay(3000);
    const busyMs = async () => (await tab.page.metrics()).TaskDuration * 1000;
    const before = await busyMs();
    const found = await profile(tab, () => delay(windowMs));
    const busy = percent((await busyMs()) - before, found.wallMs);
    await tab.close();
    await pi.stopAll();
    return { ...found, busy };
  };
  const alone = await watch(await browser({ installs: false }));
  const { ourMs, wallMs, busy } = await watch(await browser());
  row(
    'Main-thread time added to a page streaming 40 tokens a second',
    `${percent(ourMs, wallMs)} (the thread is ${busy} busy)`,
    `the page alone: ${alone.busy} busy`,
    '≤ 1%',
    ourMs / wallMs <= 0.01,
  );
});

export const scale = part(async ({ row, own, browser }) => {
  const unstick = await browser();
  const longestWhile = async (tab, action) => Math.round((await profile(tab, action)).longestMs);

  const flows = [];
  for (const count of [50, 500]) {
    const pentagi = await own(startPentagi());
    for (let id = 1; id <= count; id++)
      pentagi.world.addFlow(`Flow ${id}`).startTask('Map the lab host');
    const tab = await visit(unstick, pentagi, '/flows');
    await tab.page.waitForSelector('td unstick-badge');
    const scrollThrough = async () => {
      await tab.page.click('#all');
      for (let step = 0; step < 10; step++) {
        await tab.page.$eval('#scroller', (scroller) => scroller.scrollBy(0, 1500));
        await delay(700);
      }
    };
    flows.push(await longestWhile(tab, scrollThrough));
    await tab.close();
  }
  row(
    'Longest task in the page, scrolling 50, 500 flows (stand-in)',
    `${flows.join(' ms, ')} ms`,
    '',
    '≤ 50 ms',
    Math.max(...flows) <= 50,
  );

  const pi = await own(startPiWeb({ settings: { extensions: [] } }));
  const [tasks, stops] = [[], []];
  let running = 1;
  for (const count of [5, 50]) {
    for (; running < count; running++) await pi.run(`Session ${running}.`, bash('sleep 3600'));
    const inNewTab = (measure) => inHungTab(pi, unstick, bash('sleep 3600'), measure);
    await inNewTab(async (tab) => {
      tasks.push(await longestWhile(tab, () => delay(7000)));
      await forceStop(tab);
    });
    const samples = [];
    while (samples.length < 5) samples.push(await inNewTab(forceStop));
    stops.push(spread(samples).median);
  }
  row(
    'Longest task in the page; 5, 50 running sessions',
    `${tasks.join(' ms, ')} ms`,
    '',
    '≤ 50 ms',
    Math.max(...tasks) <= 50,
  );
  row(
    'One stop among 5, 50 running sessions',
    `${stops.join(' ms, ')} ms`,
    '',
    'not queued: ≤ 600 ms',
    Math.max(...stops) <= 600,
  );
});
