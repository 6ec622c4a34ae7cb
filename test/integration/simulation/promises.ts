import { second } from '@/lib/model/time';
import { settlingMs } from '@/lib/supervisor/ends';
import { english } from '../harness/browser.ts';
import { costOf } from '../harness/plain-app.ts';
import { budget, usersPrompt } from './moves.ts';

// What must hold after any evening. Each yields the ways in which it was broken.

/** What the worker may spend between a response and its next request. */
const turnaroundMs = 200;
/** A poll until a stopped run's end is seen, and then the time that an app gets to record it. */
const stopRecordedMs = 7 * second + settlingMs;
const endHeadlines = [
  'ended_well',
  'ended_early',
  'failed',
  'auto_stopped',
  'gave_up',
  'over_budget',
].map((key) => english(`notify_${key}`));

const isAutomatic = ({ json }) => json.text !== usersPrompt;
const decisionsOn = (run, ...kinds) => run.decisions.filter(({ what }) => kinds.includes(what));
const nextAfter = (run) => run.actor.runs[run.actor.runs.indexOf(run) + 1];

/** The run began too late for the last read before this request to have shown it. */
const beganOnTheWire = (run, { sentAt }, { network }) =>
  run.promptedAt >= sentAt - network.latencyMs - turnaroundMs;

/** An abort that the run's own end overtakes looks to its sender like one that worked. */
const wasToldToStop = (run, { network }) =>
  run.stops.length > 0 ||
  network.requests.some(
    ({ path, json, sentAt, arrivedAt }) =>
      path === '/abort' &&
      json.actorId === run.actor.id &&
      arrivedAt >= run.endedAt &&
      sentAt <= run.endedAt + network.latencyMs + turnaroundMs,
  );

/** The stops that no Force stop explains. One may be for the run before, if the app has no ids. */
const automaticStops = (run) =>
  run.stops.filter(
    ({ from, sender, sentAt }) =>
      from !== 'page' &&
      !run.actor.runs
        .flatMap((other) => decisionsOn(other, 'force'))
        .some(({ browser, at }) => browser === sender && Math.abs(sentAt - at) < 3 * second),
  );

function* whatTheUserDecidedStands(run, { app, world, keptStoppedAt }, count) {
  const { latencyMs } = world.network;
  for (const { browser, at, what } of decisionsOn(run, 'stop', 'force', 'cancel')) {
    count(`decisions: ${what}`);
    const isAfter = ({ sender, sentAt }) =>
      sender === browser
        ? sentAt > at + turnaroundMs
        : app.sharesDecisions && sentAt > run.sharedAt + 2 * latencyMs + turnaroundMs;
    if (run.continues.filter(isAutomatic).some(isAfter)) yield `continued after ${what}`;
    const isUnasked = (stop) => isAfter(stop) && stop.sentAt < keptStoppedAt;
    if (what === 'cancel' && automaticStops(run).some(isUnasked)) yield 'stopped after Cancel';
  }
}

function* anEndGetsOneContinue(run, { app, world }, count) {
  const [first, ...more] = run.continues;
  if (!first) return;
  count(isAutomatic(first) ? 'automatic Continues' : "the user's Continues");
  // Where the app offers nothing, a browser knows of another's Continue only once its run shows.
  const shownAt = first.arrivedAt + app.startDelayMs + world.network.latencyMs + turnaroundMs;
  const isSure = app.sharesDecisions && app.hasIds;
  const isRace = ({ sender, sentAt }) => !isSure && sender !== first.sender && sentAt <= shownAt;
  if (!more.every(isRace)) yield 'continued twice';
  const hasCause = run.how === 'empty' || wasToldToStop(run, world);
  // A run that came and went after the last read was not the one that was meant.
  const wasOnTheWire = beganOnTheWire(run, first, world);
  if (app.hasIds && isAutomatic(first) && !hasCause && !wasOnTheWire)
    yield 'continued though it had ended well';
}

function* nothingIsSentUnread(run, { world }, count) {
  const { requests, latencyMs } = world.network;
  for (const { sender, sentAt, path } of [...automaticStops(run), ...run.continues]) {
    count(`checked: ${path}`);
    const isFresh = (read) =>
      read.sender === sender &&
      read.path.startsWith('/sessions/') &&
      sentAt - read.answeredAt >= 0 &&
      sentAt - read.answeredAt <= turnaroundMs + (latencyMs < turnaroundMs ? latencyMs : 0);
    if (!requests.some(isFresh)) yield `${path} was sent with no fresh read`;
  }
}

/** A run that came and went between two of a browser's reads is unknown to it. */
const wasReadBy = (browser, run, { network }) =>
  network.requests.some(
    ({ sender, path, arrivedAt }) =>
      sender === browser &&
      path.startsWith('/sessions') &&
      arrivedAt >= run.promptedAt &&
      arrivedAt <= nextAfter(run).promptedAt,
  );

/** What the task may have cost by the time of a stop, as far as its sender can tell who began each of its runs. */
function costOfTask(run, stop, world) {
  const { sender: browser, sentAt } = stop;
  const wasCutOff = (it) => wasToldToStop(it, world) || it.how === 'empty';
  const before = run.actor.runs
    .slice(0, run.actor.runs.indexOf(run))
    .findLast((it) => wasCutOff(it) || wasReadBy(browser, it, world));
  const isUsers =
    run.pageBrowser === browser.profile.runtime.id ||
    (run.by.sender === browser && !isAutomatic(run.by));
  const mayGoOn = before && !isUsers && wasCutOff(before);
  const own = costOf(run, Math.min(sentAt, run.endedAt ?? sentAt));
  return own + (mayGoOn ? costOfTask(before, stop, world) : 0);
}

function* aBudgetHolds(run, { users, app }) {
  const overAt = run.startedAt + budget.costUsd * second;
  if (run.kind !== 'spends' || !app.hasIds) return;
  // A poll, the last look and the stop's own read, after another actor's action.
  const dueAt = overAt + 12 * second;
  const watches = ({ absences }) => absences.every(([from, to]) => to < overAt || from > dueAt);
  if (users.some(watches) && (run.endedAt ?? Date.now()) > dueAt) yield 'ran on past its budget';
  const isUnasked = run.continues.some(isAutomatic);
  if (costOf(run) >= budget.costUsd && isUnasked) yield 'continued past its budget';
}

function* aHealthyRunIsLeftAlone(run, { app, world, keptStoppedAt }, count) {
  const [stop] = automaticStops(run);
  if (!stop || !['works', 'spends'].includes(run.kind)) return;
  const isUsers = run.pageBrowser === stop.sender.profile.runtime.id;
  // An abort names no run, so it hits one that began while it was on its way.
  const wasOnTheWire = beganOnTheWire(run, stop, world);
  if (costOfTask(run, stop, world) >= budget.costUsd) count('stops at the budget');
  else if (keptStoppedAt <= stop.sentAt && !isUsers) count('stops by Keep stopped');
  // Without ids, a run that follows another between two polls is taken for it.
  else if (!wasOnTheWire && app.hasIds) yield 'a healthy run was stopped';
}

/** By run, the notices of its end in one browser. Notifications go out half a second apart. */
function endNotices({ browser }, actor) {
  const notices = new Map(actor.runs.map((run) => [run, []]));
  for (const notice of browser.notifications) {
    const { title, headline, message, at } = notice;
    if (!endHeadlines.includes(headline) || title !== `s1 · ${actor.id}`) continue;
    const candidates = actor.runs.filter(
      (run) => run.endedAt <= at && !(nextAfter(run)?.endedAt < at - 5 * second),
    );
    const run = candidates.findLast((it) => notices.get(it).length === 0) ?? candidates.at(-1);
    // The cap takes a promised Continue back, in the same notification's place.
    const isCorrection = notices.get(run)?.length && message.includes('an hour');
    if (!isCorrection) notices.set(run, [...(notices.get(run) ?? []), notice]);
  }
  return notices;
}

function mustBeAnnounced(run, user, { world, keptStoppedAt, keepStoppedPresses }) {
  const { endedAt, promptedAt, how } = run;
  const next = nextAfter(run);
  const wasAskedFor = decisionsOn(run, 'tell').some(({ browser }) => browser === user.browser);
  if (wasAskedFor && how === 'well' && !next) return true;
  const noticedBy = endedAt + 8 * second;
  const wasWatched = user.absences.every(([from, to]) => to < promptedAt || from > noticedBy);
  const wasStopped = run.actor.runs.some((it) =>
    decisionsOn(it, 'stop', 'force').some(({ at }) => Math.abs(at - endedAt) < 5 * second),
  );
  // Without ids, an unseen prompt's death just after a stop, or under Keep stopped, looks like that stop's own record.
  const followsStop = (it) =>
    it.stops.length > 0 && nextAfter(it) === run && endedAt - it.endedAt < stopRecordedMs;
  const mayBeOwnStop = run.actor.runs.some(followsStop) || keptStoppedAt < endedAt;
  if (!run.actor.app.hasIds && mayBeOwnStop) return false;
  const isOutdated = (next?.promptedAt ?? Date.now()) < noticedBy;
  const wasKeptStopped = keepStoppedPresses.some((at) => at >= promptedAt && at <= noticedBy);
  const isOwnEnd = !wasStopped && !wasKeptStopped && !wasToldToStop(run, world);
  return how === 'empty' && wasWatched && isOwnEnd && !isOutdated;
}

function* aTrueEndGetsOneNotice(evening, count) {
  const { users, session } = evening;
  for (const user of users) {
    for (const [run, notices] of session.actors.flatMap((it) => [...endNotices(user, it)])) {
      if (!run) yield `"${notices[0].headline}" with no end`;
      else if (notices.length > 1) yield `${run.id}: announced ${notices.length} times`;
      else if (mustBeAnnounced(run, user, evening)) {
        count('ends that had to be announced');
        if (notices.length === 0) yield `${run.id}: never announced`;
      }
    }
  }
}

const byRun = [
  whatTheUserDecidedStands,
  anEndGetsOneContinue,
  nothingIsSentUnread,
  aHealthyRunIsLeftAlone,
  aBudgetHolds,
];

export const brokenPromises = (evening, count) => [
  ...evening.runs.flatMap((run) =>
    byRun.flatMap((promise) => [...promise(run, evening, count)].map((it) => `${run.id}: ${it}`)),
  ),
  ...aTrueEndGetsOneNotice(evening, count),
  ...evening.world.browsers.flatMap(({ errors }) => errors.map(String)),
];
