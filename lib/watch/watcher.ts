import type { BackendMeta } from '@/lib/backends/meta';
import { type Failure, ServerError } from '@/lib/model/failure';
import type { LentHeaders, Presence } from '@/lib/model/presence';
import type { Json } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import { mayBeVersionFault } from '@/lib/model/version';
import { keyOf, type ServerId, type ServerView, type SessionView } from '@/lib/model/views';
import { logFailure } from '@/lib/platform/log';
import type { Abilities, Decision, Effect, Entry, Need, Notice } from '@/lib/supervisor/events';
import { ActionRunner } from './actions/action-runner';
import { AppRequests, type SentStop } from './app-requests';
import { AppVersion } from './app-version';
import type { Connect, Connection, Host } from './backend';
import { Credentials } from './http/credentials';
import { HttpClient } from './http/http-client';
import { Inspector } from './inspector';
import type { HandedBackPrompts, Platform } from './platform';
import { Poller } from './poller';
import { type SavedSessions, Sessions } from './sessions';
import { Sharing } from './sharing';
import { Tabs } from './tabs';
import { throttleUpdates } from './throttle-updates';

/** Each publishing is a write, and a message to every tab. */
const leastPublishGapMs = 50;
/** A server's restart, or a laptop's waking, is no reason to call the user. */
const briefOutageMs = 20 * second;
/** Many times as long as a Continue takes to show, so two browsers seldom draw too close. */
const longestStaggerMs = 5 * second;
/** Between polls of a server that has no tab and nothing to watch, in case a run begins there. */
const idlePollMs = minute;

export interface Backend {
  meta: BackendMeta;
  connect: Connect;
}

/** What outlives the worker. */
export interface SavedWatcher {
  id: ServerId;
  sessions?: SavedSessions;
  isRelayed?: boolean;
  abilities?: Abilities & { sendsOnce?: boolean };
  claimant?: string;
  pageLoadedAt?: number;
  outage?: Outage;
  polledAt?: number;
  triedAt?: number;
  backendState?: Json;
  credentials?: LentHeaders;
}

interface Outage {
  failure: Failure;
  since: number;
  /** Polls that failed. One alone may have straddled a sleep. */
  polls: number;
  wasReported?: boolean;
}

/** A notice, a need or an entry for the history, with its session as it was then. */
export type News<Kind = Notice | Need | Entry> = Kind & { session: SessionView };

/** Watches one server under one login, for all of its tabs. It carries out what `step` decides. */
export class Watcher {
  readonly id: ServerId;
  readonly key: string;
  /** Tells this browser from another on the same server. */
  readonly claimant: string;
  appName: string;
  /** When the newest page that showed this app was loaded. */
  pageLoadedAt: number;
  appRequests?: AppRequests;
  readonly tabs = new Tabs();
  readonly actions = new ActionRunner(this);
  readonly sessions: Sessions;
  readonly prompts: HandedBackPrompts;
  readonly poller: Poller;
  readonly http: HttpClient;
  readonly credentials: Credentials;
  readonly version: AppVersion;
  private readonly lifetime = new AbortController();
  readonly signal = this.lifetime.signal;
  private readonly inspector: Inspector;
  private readonly sharing = new Sharing(this.share.bind(this));
  private connecting?: Promise<Connection>;
  private connected?: Connection;
  private abilities: NonNullable<SavedWatcher['abilities']>;
  private staggerMs = Math.random() * longestStaggerMs;
  private news: News[] = [];
  private backendState?: Json;
  private outage?: Outage;
  /** When the last good poll began, and the last of any kind. */
  private polledAt?: number;
  private triedAt = 0;
  private publishedAt = 0;
  private publishTimer?: ReturnType<typeof setTimeout>;

  /** It makes no request until it is asked to poll. */
  constructor(
    private readonly backend: Backend,
    private readonly platform: Platform,
    saved: SavedWatcher,
  ) {
    const { meta } = backend;
    const onChange = () => this.publishSoon();
    this.id = saved.id;
    this.key = keyOf(saved.id);
    this.claimant = saved.claimant ?? crypto.randomUUID();
    this.appName = platform.translate(meta.name);
    this.pageLoadedAt = saved.pageLoadedAt ?? 0;
    this.outage = saved.outage;
    this.polledAt = saved.polledAt;
    this.triedAt = saved.triedAt ?? 0;
    this.abilities = saved.abilities ?? { canContinue: false, seesPrompts: false };
    this.backendState = saved.backendState;

    this.credentials = new Credentials(saved.credentials, () => {
      this.publishSoon();
      this.poller.pollNow();
    });
    const routes = platform.routes(() => this.tabs.ids());
    this.http = new HttpClient(saved.id.origin, routes, this.signal, this.credentials);
    this.http.router.isRelayed ||= saved.isRelayed ?? false;
    if (meta.auth) this.http.expectBasicLogin(meta.auth);

    const deps = { context: () => this.context(), onEffect: this.carryOut.bind(this), onChange };
    this.sessions = new Sessions(deps, saved.sessions);
    this.prompts = platform.handedBack(onChange);
    const askVersion = async () => (await this.connection()).version?.();
    this.version = new AppVersion(askVersion, meta.newestTested, onChange);
    this.poller = new Poller(
      () => this.poll(),
      () => (this.isNeeded ? platform.pollMs : idlePollMs),
      this.signal,
    );
    this.inspector = new Inspector(this.sessions, (id) => this.inspect(id), this.signal);
    this.sessions.dispatchToAll({ type: 'tick' });
  }

  /** Whether a tab or a session calls for regular polls. */
  get isNeeded() {
    return this.tabs.size > 0 || this.sessions.unfinished().length > 0;
  }

  /** Goes on looking, at the slow pace. A new worker doesn't look sooner than the last would have. */
  keepLooking() {
    this.poller.pollAt(this.triedAt + idlePollMs);
  }

  connection() {
    this.connecting ??= this.connect().catch((error) => {
      this.connecting = undefined;
      throw error;
    });
    return this.connecting;
  }

  noteTab(tabId: number, presence: Presence) {
    if (this.tabs.set(tabId, presence)) this.poller.pollNow();
    this.appRequests?.release();
  }

  /** Reads one session now, ahead of all regular watching. With `glanceSince`, a glance will do. */
  async read(id: string, glanceSince?: number) {
    this.poller.giveWay();
    const startedAt = Date.now();
    const connection = await this.connection();
    const glance = glanceSince === undefined ? undefined : connection.glance?.(id, glanceSince);
    const session = await (glance ?? connection.read(id));
    if (session.failure) throw new ServerError(session.failure);
    this.sessions.dispatch(id, { type: 'reading', session, read: { startedAt } });
    return session;
  }

  noteAppStop({ sessionId, actorId, at, roundTripMs }: SentStop, graceMs: number) {
    const arrivedAt = at + roundTripMs;
    const stop = { at, arrivedAt, dueAt: arrivedAt + graceMs };
    this.sessions.dispatch(sessionId, { type: 'app-stop', actorId, stop });
  }

  takeNews() {
    return this.news.splice(0);
  }

  /** True once for each lasting outage of a server that was busy. */
  takeOutage() {
    const { outage } = this;
    if (!outage || outage.wasReported || !this.sessions.isBusy) return false;
    outage.wasReported = outage.polls > 2 && Date.now() - outage.since >= briefOutageMs;
    return outage.wasReported;
  }

  publish() {
    clearTimeout(this.publishTimer);
    this.publishTimer = undefined;
    this.publishedAt = Date.now();
    // A stream may have told of a run since the last slow poll.
    if (!this.outage) this.poller.hasten();
    this.inspector.schedule();
    const views = [undefined, ...this.sessions.views()];
    if (views.some((it) => mayBeVersionFault(this.outage?.failure, it))) void this.version.read();
    return this.platform.publish(this);
  }

  end() {
    this.lifetime.abort();
  }

  view(): ServerView {
    return {
      ...this.id,
      key: this.key,
      appName: this.appName,
      polledAt: this.polledAt,
      failure: this.outage?.failure,
      untested: this.version.untested,
      companionNotice: this.connected?.companion?.notice,
      lacksCompanion: this.connected?.companion?.isInstalled === false,
      hasModels: this.connected?.models !== undefined,
      wasBusy: this.sessions.isBusy,
      isRelayed: this.http.isRelayed,
      tabIds: this.tabs.ids(),
      sessions: this.sessions
        .views()
        .map((session) => ({ ...session, hasPromptsToHandBack: this.prompts.has(session.id) })),
    };
  }

  save(): SavedWatcher {
    const { id, pageLoadedAt, outage, backendState, abilities, claimant, polledAt, triedAt } = this;
    return {
      ...{ id, pageLoadedAt, outage, backendState, abilities, claimant, polledAt, triedAt },
      sessions: this.sessions.save(),
      isRelayed: this.http.isRelayed,
      credentials: id.cookieStore ? undefined : this.credentials.headers,
    };
  }

  private context() {
    const { sendsOnce, ...abilities } = this.abilities;
    const { translate } = this.platform;
    const staggerMs = sendsOnce ? 0 : this.staggerMs;
    return { ...this.platform.rules(), ...abilities, staggerMs, translate };
  }

  private carryOut(effect: Effect, sessionId: string, session: SessionView | undefined) {
    if (effect.type === 'act') {
      this.staggerMs = Math.random() * longestStaggerMs;
      void this.actions.run(effect.journal);
    } else if (effect.type === 'cancel') this.actions.cancel(sessionId);
    else if (effect.type === 'share') this.sharing.share(sessionId, effect.decision);
    else if (session) this.news.push({ ...effect, session });
  }

  private async share(sessionId: string, decision: Decision) {
    const connection = await this.connection();
    // Sent at once, it would hold up the stop that it tells of.
    await this.actions.underWay(sessionId);
    await connection.share?.(sessionId, decision);
  }

  private async connect() {
    await this.prompts.load();
    const connection = await this.backend.connect(this.host());
    const { appName, stopRequests } = connection;
    this.appName = appName ?? this.appName;
    this.connected = connection;
    this.noteAbilities(connection);
    const requests = new AppRequests(stopRequests, {
      hasTab: (tabId) => this.tabs.has(tabId),
      onPrompt: (id, actorId, at) =>
        this.sessions.dispatch(id, { type: 'app-prompt', actorId, at }),
      onStop: (stop) => this.noteAppStop(stop, stopRequests.graceMs),
      roundTripMs: () => this.http.roundTripMs,
    });
    this.appRequests = requests;
    this.platform.onPageRequest(stopRequests.paths ?? [], (it) => requests.take(it), this.signal);
    return connection;
  }

  private noteAbilities({ prompt, stopRequests, sendsOnce }: Connection) {
    const seesPrompts = stopRequests.prompted !== undefined;
    this.abilities = { canContinue: prompt !== undefined, seesPrompts, sendsOnce };
  }

  private host(): Host {
    const { http, signal, sessions, poller } = this;
    return {
      http,
      signal,
      readProfile: () => this.platform.readProfile(),
      tabs: () => this.tabs.all(),
      pollSoon: () => poller.pollSoon(),
      update: throttleUpdates(
        (snapshots) => {
          // Only a poll ends an outage.
          if (this.outage) return;
          for (const session of snapshots)
            sessions.dispatch(session.id, { type: 'reading', session });
        },
        (error) => {
          logFailure('update', error);
          poller.pollSoon();
        },
        signal,
      ),
      savedState: this.backendState,
      saveState: (state) => {
        this.backendState = state;
        return this.publish();
      },
    };
  }

  private async poll() {
    const startedAt = Date.now();
    this.triedAt = startedAt;
    try {
      const connection = await this.connection();
      const wanted = [...new Set([...this.tabs.wanted(), ...this.sessions.unfinished()])];
      const snapshots = await connection.poll(wanted, this.tabs.shown());
      for (const { id, failure } of snapshots) {
        if (failure && !this.sessions.view(id)?.failure) {
          logFailure('session', new ServerError(failure));
        }
      }
      // A poll may have found a companion.
      this.noteAbilities(connection);
      this.appRequests?.notePoll();
      this.sessions.takePoll(snapshots, wanted, startedAt);
      this.polledAt = startedAt;
      this.outage = undefined;
      this.sharing.retry();
    } catch (error) {
      if (this.signal.aborted) return undefined;
      const failure = logFailure('poll', error);
      if (failure.cause === 'signed-out') this.credentials.dropIfUnattended();
      if (!mayBeVersionFault(failure)) this.version.expire();
      const polls = (this.outage?.polls ?? 0) + 1;
      this.outage = { since: startedAt, ...this.outage, failure, polls };
      this.appRequests?.notePoll();
      this.sessions.dispatchToAll({ type: 'offline', failure });
    }
    void this.publish();
    return this.outage?.failure;
  }

  async inspect(id: string) {
    const startedAt = Date.now();
    const connection = await this.connection();
    const session = await (connection.inspect?.(id) ?? connection.read(id));
    this.sessions.dispatch(id, {
      type: 'reading',
      session,
      read: { startedAt, isInspection: true },
    });
  }

  private publishSoon() {
    const waitMs = this.publishedAt + leastPublishGapMs - Date.now();
    this.publishTimer ??= setTimeout(() => this.publish(), Math.max(0, waitMs));
  }
}
