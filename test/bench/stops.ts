import { setTimeout as delay } from 'node:timers/promises';
import * as openCode from '../rig/opencode-2/page.ts';
import { calling, hungTool } from '../rig/opencode-2/scenes.ts';
import { startOpenCode } from '../rig/opencode-2/server.ts';
import { bash, hungScript, pressNativeStop, showsStop } from '../rig/pi-web/page.ts';
import { startPiWeb } from '../rig/pi-web/server.ts';
import { until } from '../rig/until.ts';
import { part, spread, timeClick, trials } from './tools.ts';

const nativeLimitMs = 3000;
const isFree = () => !document.querySelector('button[title="Stop agent"]');
const isStuck = () => document.querySelector('unstick-overlay').dataset.state === 'stuck';

/** The one request that stays open is the page's event stream. */
async function comeToRest({ page }) {
  await page.waitForNetworkIdle({ concurrency: 1, idleTime: 1000 });
  await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
}

/** One trial: a new session that is in `turn`'s call, in a tab that has come to rest. */
export async function inHungTab(pi, browser, turn, measure) {
  const id = await pi.run(`Trial ${crypto.randomUUID()}`, turn);
  const tab = await browser.open(pi.url(id));
  await until('the page shows the run', () => showsStop(tab));
  if (browser.extensionId) await tab.reaches('working');
  await comeToRest(tab);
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
    for (const [index, [pi, ...rest]] of kinds.entries()) {
      samples[index].push(await inHungTab(pi, ...rest));
      // Or each trial would run on a busier machine than the last.
      await pi.clear();
    }
  }
  return samples;
}

export const forcedStop = (name) =>
  part(async ({ row, own, browser }) => {
    const [plain, helped] = [await own(startPiWeb()), await own(startPiWeb({ companion: true }))];
    const [bare, unstick] = [await browser({ name, installs: false }), await browser({ name })];

    const [ours, native, forced] = (
      await repeat(
        [plain, unstick, cooperative, forceStop],
        [plain, bare, cooperative, nativeStop],
        [helped, unstick, hung, forceStop],
      )
    ).map(spread);
    const times = (figure) => (forced[figure] / native[figure]).toFixed(2);
    row(
      `pi-web, ${name}: click → usable composer, cooperative tool`,
      ours,
      `native Stop: ${native}`,
      'median ≤ native + 50 ms',
      ours.median <= native.median + 50,
    );
    row(
      'The same, tool that ignores abort, companion in place',
      forced,
      `${times('median')} and ${times('p95')} times that native Stop`,
      'median ≤ 1.25 times, p95 ≤ 2 times',
      forced.median <= 1.25 * native.median && forced.p95 <= 2 * native.p95,
    );
  });

export const ignoredStop = (name) =>
  part(async ({ row, own, browser }) => {
    const [pi, unstick] = [await own(startPiWeb()), await browser({ name })];
    let freed = 0;
    const flag = async (tab) => {
      const ms = await timeClick(tab, () => pressNativeStop(tab), isStuck);
      if (!(await showsStop(tab))) freed++;
      return ms;
    };
    const flagged = spread((await repeat([pi, unstick, hung, flag]))[0]);
    row(
      `pi-web, ${name}: ignored native Stop → \`stuck\``,
      flagged,
      `composers that the native Stop had freed by then: ${freed} of ${trials}`,
      'p95 ≤ 1500 ms',
      flagged.p95 <= 1500,
    );
  });

/** Its own Stop works on any tool, so the two take turns in one tab. */
export const openCodeStop = (name) =>
  part(async ({ row, own, browser }) => {
    const app = await own(startOpenCode());
    const id = await calling(app, 'Trial', hungTool);
    const tab = await openCode.openPaired(await browser({ name }), app, id);
    // On a first visit the app caches all of its files, which keeps the machine busy.
    await tab.page.evaluate(async () => void (await navigator.serviceWorker.ready));
    const hasNoStop = `() => !document.querySelector(${JSON.stringify(openCode.stopButton)})`;
    const kinds = [() => tab.press('Force stop'), () => tab.click(openCode.stopButton)];
    const samples = kinds.map(() => []);
    for (let trial = 0; trial < 2 * trials; trial++) {
      await openCode.appears(tab, openCode.stopButton);
      await tab.reaches('working');
      await delay(1500);
      samples[trial % 2].push(await timeClick(tab, kinds[trial % 2], hasNoStop));
      await tab.reaches('idle');
      app.model.script(`Round ${trial}.`, { calls: [hungTool] });
      await openCode.send(tab, `Round ${trial}.`);
    }
    const [ours, native] = samples.map(spread);
    row(
      `OpenCode 2, ${name}: click → usable composer, a tool that never returns`,
      ours,
      `native Stop: ${native}`,
      'median ≤ native + 50 ms',
      ours.median <= native.median + 50,
    );
  });
