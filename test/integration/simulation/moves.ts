import fc from 'fast-check';
import { second } from '@/lib/model/time';
import { continueRequest } from '@/lib/model/views';
import { PlainApp } from '../harness/plain-app.ts';
import { createWorld, pass, until } from '../harness/world.ts';

/** What a user's own Continue says, so that it can be told from Carry on's. */
export const usersPrompt = 'Go on';
export const budget = { costUsd: 8 };
const site = { slowS: 4, stuckS: 8, autoStopS: 4, carryOn: true, budget };

/** One browser's user, and the record of what they did. */
class User {
  isPaused = false;
  tab;
  /** The times at which this browser could not have been watching, as `[from, to]`. */
  readonly absences = [];

  constructor(
    readonly evening,
    readonly browser,
  ) {}

  get isWatching() {
    return this.browser.isRunning && !this.isPaused;
  }

  /** What the overlay shows, if there is one. */
  get view() {
    return this.tab?.view;
  }

  async arrive() {
    const { world, app, session } = this.evening;
    if (!this.browser.isRunning) this.browser.launch();
    this.isPaused = false;
    await world.setSettings({ sites: { [app.origin]: site } }, this.browser);
    this.tab ??= app.open(this.browser, session);
    const last = this.absences.at(-1);
    if (last?.[1] === Number.POSITIVE_INFINITY) last[1] = Date.now();
  }

  closeTab() {
    this.tab?.close();
    this.tab = undefined;
    if (this.absences.at(-1)?.[1] !== Number.POSITIVE_INFINITY) {
      this.absences.push([Date.now(), Number.POSITIVE_INFINITY]);
    }
  }

  /** The actor's run, if the overlay shows that very one as running. */
  shownRun(actor) {
    const shown = this.view?.actors.find(({ id }) => id === actor.id);
    return actor.isBusy && shown?.startedAt === actor.last.startedAt ? actor.last : undefined;
  }

  /** Notes a decision about a run, once Unstick has acknowledged it. */
  async decide(run, what, sent?) {
    let isAcknowledged = false;
    void Promise.resolve(sent).then(() => {
      run?.decisions.push({ what, browser: this.browser, at: Date.now() });
      isAcknowledged = true;
    });
    await pass(20);
    await until(() => isAcknowledged);
  }
}

/** One session with two actors, and one or two browsers with Carry on and a budget. */
export class Evening {
  readonly world = createWorld();
  readonly startedAt = Date.now();
  readonly app;
  readonly session;
  readonly users = [];
  readonly keepStoppedPresses = [];

  get keptStoppedAt() {
    return Math.min(...this.keepStoppedPresses);
  }

  constructor({ latencyMs, ...options }) {
    this.app = new PlainApp(this.world.network, options);
    this.session = this.app.createSession();
    this.world.network.latencyMs = latencyMs;
  }

  get runs() {
    return this.session.actors.flatMap(({ runs }) => runs);
  }

  /** What happened, in order, for a failure's message. */
  story() {
    const lines = this.runs.flatMap((run) => [
      [
        run.promptedAt,
        `${run.id} (${run.kind}) is begun by ${run.by.json?.text.slice(0, 20) ?? run.by}`,
      ],
      [run.endedAt, `${run.id} ends: ${run.how}`],
      ...run.decisions.map(({ at, what }) => [at, `${run.id}: the user's ${what}`]),
      ...[...run.stops, ...run.continues].map(({ sentAt, path, from, sender }) => [
        sentAt,
        `${run.id}: ${path} from ${from} ${this.world.browsers.indexOf(sender)}`,
      ]),
    ]);
    for (const [at, { notifications }] of this.world.browsers.entries()) {
      lines.push(
        ...notifications.map((it) => [
          it.at,
          `browser ${at}: ${it.title}, ${it.message.split('\n')[0]}`,
        ]),
      );
    }
    const sorted = lines.filter(([at]) => at).sort(([a], [b]) => a - b);
    return `${sorted.map(([at, line]) => `\n${at - this.startedAt} ${line}`).join('')}\n`;
  }

  async addUser() {
    const { world, users } = this;
    const user = new User(this, users.length === 0 ? world.browser : world.addBrowser());
    user.absences.push([0, Date.now()]);
    users.push(user);
    await user.arrive();
  }
}

const begins =
  (by) =>
  ({ actor, kind }) =>
    actor.isBusy || actor.begin(kind, by);

/** By name. A move that isn't possible at the moment does nothing, as a missing button would. */
const moves = {
  'prompt from another device': begins('device'),
  'start by itself': begins('itself'),
  'prompt in the page': ({ user, actor, kind }) => actor.isBusy || user.tab?.prompt(actor, kind),
  'end well': ({ actor }) => actor.last?.startedAt <= Date.now() && actor.end('well'),
  'let a Continue go the same way': ({ actor, kind }) =>
    Object.assign(actor, { continuesAs: kind }),

  async "press the app's Stop"({ user, actor }) {
    if (!user.view || !actor.isBusy || actor.last.startedAt > Date.now()) return;
    await user.decide(actor.last, 'stop', user.tab.pressStop(actor));
  },
  async 'Force stop'({ user, actor }) {
    const run = user.shownRun(actor);
    if (!run || user.view.journal) return;
    await user.decide(run, 'force', user.tab.forceStop(actor.id));
  },
  async Cancel({ user }) {
    const { autoActorId, actors } = user.view ?? {};
    if (!autoActorId) return;
    const sent = user.tab.command('cancelAutoStop');
    const { runId } = actors.find(({ id }) => id === autoActorId);
    const actor = user.evening.session.actors.find(({ id }) => id === autoActorId);
    const isSame = !runId || runId === actor.last.id;
    await user.decide(isSame && actor.app.hasIds ? actor.last : undefined, 'cancel', sent);
  },
  Continue({ user: { tab, view } }) {
    if (!view?.continueOffer) return;
    const request = continueRequest(view, view.continueOffer, usersPrompt);
    void tab.send('startAction', { server: tab.server.key, request });
  },
  'Keep stopped'({ user: { tab, view, evening } }) {
    if (!view?.restart) return;
    evening.keepStoppedPresses.push(Date.now());
    void tab.command('keepStopped', { actorId: view.restart.actorId });
  },
  'Keep waiting': ({ user }) =>
    user.view?.state === 'stuck' && void user.tab.command('keepWaiting'),
  async 'Tell me when it ends'({ user, actor }) {
    const run = user.shownRun(actor);
    if (run)
      await user.decide(run, 'tell', user.tab.command('tellWhenDone', { actorId: actor.id }));
  },

  'close the tab': ({ user }) => user.closeTab(),
  'end the worker': ({ user }) => user.browser.endWorker(),
  async Pause({ user }) {
    const { world, app } = user.evening;
    if (!user.isWatching) return;
    user.isPaused = true;
    user.closeTab();
    await world.setSettings({ sites: { [app.origin]: { ...site, paused: true } } }, user.browser);
  },
  'quit the browser'({ user }) {
    user.closeTab();
    return user.browser.quit();
  },
  async 'restart the browser'({ user }) {
    await moves['quit the browser']({ user });
    await user.arrive();
  },
  'come back': ({ user }) => user.arrive(),
  'open a second browser': ({ user: { evening } }) => evening.users.length < 2 && evening.addUser(),
};

/** Prompts and returns are made more often, or most of an evening would be idle or unwatched. */
const weights = {
  'prompt from another device': 4,
  'prompt in the page': 4,
  'come back': 4,
  'end well': 3,
  Cancel: 3,
  'Keep stopped': 3,
  'start by itself': 2,
  "press the app's Stop": 2,
  'Force stop': 2,
};

export const move = fc
  .record({
    name: fc.constantFrom(...Object.keys(moves).flatMap((it) => Array(weights[it] ?? 1).fill(it))),
    userAt: fc.constantFrom(0, 0, 1),
    actorAt: fc.constantFrom(0, 0, 1),
    kind: fc.constantFrom('works', 'dies', 'hangs', 'deaf', 'spends'),
    thenMs: fc.constantFrom(30, 300, second, 3 * second, 7 * second, 10 * second, 13 * second),
  })
  .map(({ name, userAt, actorAt, kind, thenMs }) => ({
    check: () => true,
    async run(_model, { users, session }) {
      await moves[name]({ user: users[userAt] ?? users[0], actor: session.actors[actorAt], kind });
      await pass(thenMs);
    },
    toString: () => `\n${name} (browser ${userAt}, actor ${actorAt}, ${kind}), ${thenMs} ms`,
  }));

export const setting = fc.record({
  hasIds: fc.constantFrom(true, true, false),
  sharesDecisions: fc.boolean(),
  startDelayMs: fc.constantFrom(0, 500, 1500),
  latencyMs: fc.constantFrom(0, 40, 400),
});
