import { setTimeout as delay } from 'node:timers/promises';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { startPiWeb, troublemaker } from '../rig/pi-web/server.ts';
import { until } from '../rig/until.ts';
import { part } from './tools.ts';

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
const healthy = turns((at) => ({ thinkMs: 6000, ...bash(`echo step ${at}`) }));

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

export const crowd = part(async ({ row, own, browser }) => {
  const pi = await own(startPiWeb({ settings: { extensions: [troublemaker] } }));
  const sessions = [];
  for (let index = 0; index < count; index++) {
    const title = `Session ${index}.`;
    sessions.push({ title, id: await pi.run(title, ...healthy) });
  }
  const unstick = await browser();
  await unstick.setSettings({ thresholds: limits });
  const before = (page) => page.evaluateOnNewDocument(noteAlarms);
  const tab = await unstick.open(pi.url(sessions[0].id), { before });
  await tab.reaches('working');

  const watched = delay(watchMs);
  await delay(15_000);
  const wrong = await Promise.all(
    mishaps.map(async ([index, turn], order) => {
      await delay(order * 3500);
      return { ...sessions[index], turn, at: await goWrong(pi, sessions[index], turn) };
    }),
  );
  await watched;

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
    `${count} running sessions: healthy ones flagged`,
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
      limits.stuckS + 15,
    ],
    ['a dialog → `needs-you`', asks, 'needs-you', 30],
  ]) {
    const tookS = wrong
      .filter((session) => session.turn === turn)
      .map((session) => ((firstEntry(session, state)?.at ?? Infinity) - session.at) / 1000);
    const shown = tookS.map((s) => (Number.isFinite(s) ? `${s.toFixed(1)} s` : 'never'));
    row(`The same: ${what}`, shown.join(', '), '', `≤ ${mostS} s`, Math.max(...tookS) <= mostS);
  }
});
