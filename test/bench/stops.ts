import { bash, hungScript, pressNativeStop, showsStop } from '../rig/pi-web/page.ts';
import { startPiWeb } from '../rig/pi-web/server.ts';
import { until } from '../rig/until.ts';
import { part, spread, timeClick, trials } from './tools.ts';

const nativeLimitMs = 3000;
const isFree = () => !document.querySelector('button[title="Stop agent"]');
const isStuck = () => document.querySelector('unstick-overlay').dataset.state === 'stuck';

/** One trial: a new session that is in `turn`'s call, in a tab that has come to rest. */
export async function inHungTab(pi, browser, turn, measure) {
  const id = await pi.run(`Trial ${crypto.randomUUID()}`, turn);
  const tab = await browser.open(pi.url(id));
  await until('the page shows the run', () => showsStop(tab));
  if (browser.extensionId) await tab.reaches('working');
  // The one request that stays open is the page's event stream.
  await tab.page.waitForNetworkIdle({ concurrency: 1, idleTime: 1000 });
  await tab.page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
  const result = await measure(tab);
  await tab.close();
  return result;
}

export const forceStop = (tab) => timeClick(tab, () => tab.press('Force stop'), isFree);
const nativeStop = (tab) => timeClick(tab, () => pressNativeStop(tab), isFree, nativeLimitMs);

const [hung, cooperative] = [{ calls: [hungScript] }, bash('sleep 3600')];

/** The samples of each kind of trial, which take turns. */
async function repeat(...kinds) {
  const samples = kinds.map(() => []);
  for (let trial = 0; trial < trials; trial++) {
    for (const [index, kind] of kinds.entries()) samples[index].push(await inHungTab(...kind));
  }
  return samples;
}

export const forcedStop = part(async ({ row, own, browser }) => {
  const [plain, helped] = [await own(startPiWeb()), await own(startPiWeb({ companion: true }))];
  const [bare, unstick] = [await browser({ installs: false }), await browser()];

  const [ours, native, forced] = (
    await repeat(
      [plain, unstick, cooperative, forceStop],
      [plain, bare, cooperative, nativeStop],
      [helped, unstick, hung, forceStop],
    )
  ).map(spread);
  row(
    'Click → usable composer, cooperative tool',
    ours,
    `native Stop: ${native}`,
    'median ≤ native + 50 ms',
    ours.median <= native.median + 50,
  );
  row(
    'The same, tool that ignores abort, companion in place',
    forced,
    `${(forced.median / native.median).toFixed(1)} times that native Stop`,
    'median ≤ 2 times',
    forced.median <= 2 * native.median,
  );
});

export const ignoredStop = part(async ({ row, own, browser }) => {
  const [pi, unstick] = [await own(startPiWeb()), await browser()];
  let freed = 0;
  const flag = async (tab) => {
    const ms = await timeClick(tab, () => pressNativeStop(tab), isStuck);
    if (!(await showsStop(tab))) freed++;
    return ms;
  };
  const flagged = spread((await repeat([pi, unstick, hung, flag]))[0]);
  row(
    'Ignored native Stop → `stuck`',
    flagged,
    `composers that the native Stop had freed by then: ${freed} of ${trials}`,
    'p95 ≤ 1500 ms',
    flagged.p95 <= 1500,
  );
});
