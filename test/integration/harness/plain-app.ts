import { respond } from './network.ts';
import { Tab } from './pages.ts';
import { origin } from './plain-backend.ts';

export const costOf = ({ kind, startedAt, endedAt = Date.now() }, at = endedAt) =>
  kind === 'spends' ? Math.max(0, Math.floor((at - startedAt) / 1000)) : 0;

/**
 * One actor, and the ground truth of its runs. A run's `kind` is `works`, `hangs`, `deaf` (it hangs,
 * and ignores the first stop), `dies` (after a second) or `spends` (it works, at a dollar a second).
 */
class Actor {
  readonly runs = [];
  /** What a Continue begins. */
  continuesAs = 'works';

  constructor(
    readonly session,
    readonly id,
  ) {}

  get app() {
    return this.session.app;
  }

  get last() {
    return this.runs.at(-1);
  }

  get isBusy() {
    return this.last !== undefined && this.last.endedAt === undefined;
  }

  /** `by` is `page`, `device`, `itself` or the request of a Continue. */
  begin(kind, by = 'device') {
    const { startDelayMs } = this.app;
    const id = `${this.id}-${this.runs.length + 1}`;
    const startedAt = Date.now() + (by === 'itself' ? 0 : startDelayMs);
    const run = {
      id,
      kind,
      by,
      actor: this,
      promptedAt: Date.now(),
      startedAt,
      stops: [],
      continues: [],
      decisions: [],
    };
    this.runs.push(run);
    if (by !== 'itself' && this.session.isKeptStopped) this.session.isKeptStopped = false;
    if (kind === 'dies') setTimeout(() => this.end('empty', run), startedAt + 1000 - Date.now());
    return run;
  }

  /** `how` is `well`, `empty`, `restart` or `abort`. */
  end(how, run = this.last) {
    if (run && run.endedAt === undefined) Object.assign(run, { how, endedAt: Date.now() });
  }

  abort(request) {
    const run = this.last;
    if (!this.isBusy) return;
    run.stops.push(request);
    if (run.kind !== 'deaf' || run.stops.length > 1) this.end('abort');
  }

  /** As pi-web does, it refuses a prompt while it runs. */
  prompt(request) {
    const isContinue = request.from !== 'page';
    if (isContinue) this.runs.findLast(({ endedAt }) => endedAt)?.continues.push(request);
    if (this.isBusy) return false;
    const { kind = this.continuesAs, browser } = request.json;
    this.begin(kind, isContinue ? request : 'page').pageBrowser = browser;
    return true;
  }

  snapshot() {
    const { id, last: run, session } = this;
    const actor = { id, name: id, phase: 'idle', calls: [], progress: {} };
    if (!run) return actor;
    const { hasIds, sharesDecisions } = session.app;
    const shared = sharesDecisions && { wish: run.wish, isKeptStopped: this.isKeptStopped };
    const { startedAt, endedAt, how } = run;
    const totals = { startedAt, cost: costOf(run) };
    const known = { ...actor, ...shared, runId: hasIds ? run.id : undefined, totals };
    const call = { id: run.id, tool: 'bash', args: `command: ${run.kind}`, startedAt };
    const earlyEnd = (kind) => ({ kind, id: `${run.id} ${kind}`, at: endedAt ?? run.promptedAt });
    // A prompt whose run has yet to start looks like one that a restart has cut off.
    if (!endedAt && startedAt > Date.now()) return { ...known, earlyEnd: earlyEnd('restart') };
    if (how === 'restart') {
      return { ...known, phase: 'interrupted', calls: [call], earlyEnd: earlyEnd(how) };
    }
    if (endedAt) return { ...known, earlyEnd: how === 'empty' ? earlyEnd(how) : undefined };
    const progress = { at: run.kind === 'hangs' || run.kind === 'deaf' ? startedAt : Date.now() };
    return { ...known, phase: 'running', startedAt, calls: [call], progress };
  }
}

/** An app with nothing of its own, for the supervisor's rules. Its sessions have two actors. */
export class PlainApp {
  readonly origin = origin;
  readonly sessions = new Map();
  /** From a prompt until its run shows. */
  startDelayMs = 0;
  hasIds = true;
  /** As pi-web with its companion does. */
  sharesDecisions = false;
  private readonly claims = new Map();

  constructor(network, options = {}) {
    Object.assign(this, options);
    network.servers.set(origin, (request, reply) => {
      const body = this.route(request);
      respond(reply, request.path === '/prompt' && !body ? 409 : 200, body ?? null);
    });
  }

  createSession() {
    const session = { app: this, id: `s${this.sessions.size + 1}` };
    session.actors = ['main', 'helper'].map((id) => new Actor(session, id));
    this.sessions.set(session.id, session);
    return session;
  }

  /** Its page, with the app's own Stop and Send. */
  open(browser, session, options = {}) {
    const tab = new Tab(browser, origin, {
      backend: 'openhands',
      sessionId: session.id,
      ...options,
    });
    const post = (path, { id: actorId }, more?) =>
      void browser.pageRequest(tab.id, origin + path, { sessionId: session.id, actorId, ...more });
    return Object.assign(tab, {
      pressStop: (actor) => post('/abort', actor),
      prompt: (actor, kind) =>
        post('/prompt', actor, { kind, browser: browser.profile.runtime.id }),
    });
  }

  private route(request) {
    const { path, json, url } = request;
    const session = this.sessions.get(json?.sessionId ?? path.split('/')[2]);
    const actor = session?.actors.find(({ id }) => id === json?.actorId);
    const snapshot = ({ id, actors }) => ({
      id,
      title: id,
      path: '/',
      actors: actors.map((it) => it.snapshot()),
    });
    switch (path) {
      case '/features':
        return { sharesDecisions: this.sharesDecisions };
      case '/sessions': {
        const wanted = url.searchParams.get('wanted').split(',');
        const runs = (actor) => actor.snapshot().phase === 'running';
        const all = [...this.sessions.values()];
        return all
          .filter(({ id, actors }) => wanted.includes(id) || actors.some(runs))
          .map(snapshot);
      }
      case '/abort':
        return actor.abort(request);
      case '/prompt':
        return actor.prompt(request);
      case '/repair':
        return void Object.assign(actor.last, { how: 'repaired' });
      case '/claim': {
        const key = `${session.id} ${json.key}`;
        if (!this.claims.has(key)) this.claims.set(key, json.claimant);
        return this.claims.get(key) === json.claimant;
      }
      case '/share': {
        const run = session.actors.flatMap(({ runs }) => runs).find(({ id }) => id === json.runId);
        if (run) Object.assign(run, { wish: json.wish, sharedAt: run.sharedAt ?? Date.now() });
        else
          for (const it of actor ? [actor] : session.actors) it.isKeptStopped = json.isKeptStopped;
        return undefined;
      }
      default:
        return snapshot(session);
    }
  }
}
