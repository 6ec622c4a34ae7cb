import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { startPiWeb, troublemaker } from '../rig/pi-web/server.ts';
import { startProxy } from '../rig/proxy.ts';
import { until } from '../rig/until.ts';
import { part, timeIn } from './tools.ts';

const profiler = fileURLToPath(new URL('profiler.ts', import.meta.url));

const count = 30;
const limits = { slowS: 20, stuckS: 30 };
const watchMs = 120_000;
const asks = { calls: [['asks_first', {}]] };
/** Which sessions go wrong, one after another. They are spread over the server's list. */
const mishaps = [
  [4, neverReturns],
  [9, asks],
  [14, neverReturns],
  [19, asks],
  [24, neverReturns],
  [28, asks],
];

const turns = (turnAt) => Array.from({ length: 500 }, (_, at) => turnAt(at));
const healthy = turns((at) => ({ thinkMs: 6000, ...bash(`sleep 2; echo step ${at}`) }));

/** Makes a session's next turn `turn`, and gives the time at which the model was asked for it. */
async function goWrong(pi, { id, title }, turn) {
  pi.model.script(title, ...turns(() => turn));
  const isIt = ({ content }) => content.some?.(({ toolName }) => toolName === turn.calls[0][0]);
  const find = async () => (await pi.transcript(id)).find(isIt);
  return (await until(`"${title}" goes wrong`, find, { everyMs: 1000 })).timestamp;
}

/** In the page: the sessions whose badge has shown an alarm. */
function noteAlarms() {
  window.alarmed = new Set();
  new MutationObserver(() => {
    for (const { dataset } of document.querySelectorAll('unstick-badge')) {
      if (['slow', 'stuck'].includes(dataset.state)) window.alarmed.add(dataset.session);
    }
  }).observe(document, { subtree: true, childList: true, attributeFilter: ['data-state'] });
}

/** The share of a core that the companion's code took in the server, from a profile of it. */
async function companionShare(pi, during) {
  const file = join(pi.home, 'profile.json');
  const tell = (words) =>
    pi.api('/agent/new', { cwd: pi.project, type: 'prompt', message: `/profile ${words}` });
  await tell('start');
  await during;
  await tell(file);
  const profile = await until('the profile is saved', async () => JSON.parse(await readFile(file)));
  const { ourMs, wallMs } = timeIn(
    profile,
    (url) => url.endsWith('/unstick.ts'),
    // The server's own forks pass through the companion's wrapper, and cost the same without it.
    (url) => !/^(node:|$)/.test(url) || url === 'node:internal/child_process',
  );
  return (100 * ourMs) / wallMs;
}

export const crowd = part((tools) => measure(tools, false));
export const companionCrowd = part((tools) => measure(tools, true));

async function measure({ row, own, browser }, companion) {
  const pi = await own(
    startPiWeb({ companion, settings: { extensions: [troublemaker, profiler] } }),
  );
  const proxy = await own(startProxy(pi.origin));
  const sessions = [];
  for (let index = 0; index < count; index++) {
    const title = `Session ${index}.`;
    sessions.push({ title, id: await pi.run(title, ...healthy) });
  }
  const unstick = await browser();
  await unstick.setSettings({ thresholds: limits });
  const before = (page) => page.evaluateOnNewDocument(noteAlarms);
  const tab = await unstick.open(`${proxy.origin}/?session=${sessions[0].id}`, { before });
  await tab.reaches('working');

  const watched = delay(watchMs);
  await delay(15_000);
  const countedFrom = Date.now();
  const share = companion && companionShare(pi, watched);
  const wrong = await Promise.all(
    mishaps.map(async ([index, turn], order) => {
      await delay(order * 3500);
      return { ...sessions[index], turn, at: await goWrong(pi, sessions[index], turn) };
    }),
  );
  await watched;
  const requests = proxy.asked().filter(({ at }) => at > countedFrom);
  const perMinute = (requests.length * 60_000) / (Date.now() - countedFrom);

  // An open popup might make Unstick look more often, so nothing is read until now.
  const history = (await unstick.stored('history')) ?? [];
  const alarmed = await tab.page.evaluate(() => [...window.alarmed]);
  const popup = await unstick.openPage('popup');
  await popup.page.waitForSelector('[data-session]');
  const rows = await popup.rows();
  // A session whose title was not read in time goes by its id.
  const firstEntry = ({ id, title }, state) =>
    history.findLast((entry) => entry.state === state && [id, title].includes(entry.title));

  const sound = sessions.filter(({ id }) => !wrong.some((session) => session.id === id));
  const flagged = sound.filter(
    (session) =>
      firstEntry(session, 'stuck') ||
      alarmed.includes(session.id) ||
      rows.find((one) => one.session === session.id)?.state !== 'working',
  );
  row(
    `${count} running sessions, ${companion ? 'with' : 'no'} companion: healthy ones flagged`,
    `${flagged.length} of ${sound.length}`,
    '',
    'none',
    flagged.length === 0,
  );

  for (const [what, turn, state, mostS] of [
    [
      `a hang → \`stuck\`, at a ${limits.stuckS} s threshold`,
      neverReturns,
      'stuck',
      limits.stuckS + (companion ? 5 : 15),
    ],
    ['a dialog → `needs-you`', asks, 'needs-you', companion ? 2 : 30],
  ]) {
    const tookS = wrong
      .filter((session) => session.turn === turn)
      .map((session) => ((firstEntry(session, state)?.at ?? Infinity) - session.at) / 1000);
    const shown = tookS.map((s) => (Number.isFinite(s) ? `${s.toFixed(1)} s` : 'never'));
    row(`The same: ${what}`, shown.join(', '), '', `≤ ${mostS} s`, Math.max(...tookS) <= mostS);
  }
  if (!companion) return;
  row('The same: requests a minute', perMinute.toFixed(1), '', '≤ 12', perMinute <= 12);
  const percent = await share;
  row(
    "The same: the companion's share of a core",
    `${percent.toFixed(2)}%`,
    '',
    '< 1%',
    percent < 1,
  );
}
