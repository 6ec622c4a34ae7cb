import type { BackendMeta } from '@/lib/backends/meta';
import { onPageRequest } from '@/lib/background/page-requests';
import { direct } from '@/lib/background/routes/direct';
import { relay } from '@/lib/background/routes/relay';
import { type Failure, ServerError } from '@/lib/model/failure';
import { hadBegunBy, type Json, type Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { mayBeVersionFault } from '@/lib/model/version';
import { keyOf, type ServerId, type ServerView } from '@/lib/model/views';
import { translate } from '@/lib/platform/i18n';
import { logFailure } from '@/lib/platform/log';
import type { LentHeaders } from '@/lib/platform/ports';
import { HandedBack } from '@/lib/storage/handed-back';
import type { Settings } from '@/lib/storage/settings';
import { thresholdsOn } from '@/lib/storage/thresholds';
import { ActionRunner } from './actions/action-runner';
import { AppVersion } from './app-version';
import { autoRequest } from './auto-stop';
import type { Connect, Connection, Host } from './backend';
import { Credentials } from './http/credentials';
import { HttpClient } from './http/http-client';
import { Inspector } from './inspector';
import { Poller } from './poller';
import { type SavedStore, SessionStore } from './session-store';
import { Tabs } from './tabs';
import { throttleUpdates } from './throttle-updates';

/** Each publishing is a write, and a message to every tab. */
const leastPublishGapMs = 50;
/** A server's restart, or a laptop's waking, is no reason to call the user. */
const briefOutageMs = 20 * second;

export interface WatcherDeps {
  meta: BackendMeta;
  connect: Connect;
  settings(): Settings;
  /** Shows and saves the watcher's state. */
  publish(watcher: Watcher): Promise<void>;
}

/** What outlives the worker. */
export interface SavedWatcher {
  id: ServerId;
  store?: SavedStore;
  isRelayed?: boolean;
  canContinue?: boolean;
  pageLoadedAt?: number;
  outage?: Outage;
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

/** Watches one server under one login, for all of its tabs. */
export class Watcher {
  readonly id: ServerId;
  readonly key: string;
  appName: string;
  /** When the newest page that showed this app was loaded. */
  pageLoadedAt: number;
  readonly tabs = new Tabs();
  readonly actions = new ActionRunner(this);
  readonly store: SessionStore;
  readonly prompts: HandedBack;
  readonly poller: Poller;
  readonly http: HttpClient;
  readonly credentials: Credentials;
  readonly version: AppVersion;
  private readonly lifetime = new AbortController();
  readonly signal = this.lifetime.signal;
  private readonly inspector: Inspector;
  private connecting?: Promise<Connection>;
  private companion?: Connection['companion'];
  private seesPrompts = false;
  private canContinue: boolean;
  private backendState?: Json;
  private outage?: Outage;
  private polledAt?: number;
  private publishedAt = 0;
  private publishTimer?: ReturnType<typeof setTimeout>;

  /** It makes no request until it is asked to poll. */
  constructor(
    private readonly deps: WatcherDeps,
    saved: SavedWatcher,
  ) {
    const { origin, cookieStore } = saved.id;
    this.id = saved.id;
    this.key = keyOf(saved.id);
    this.appName = translate(deps.meta.name);
    this.pageLoadedAt = saved.pageLoadedAt ?? 0;
    this.outage = saved.outage;
    this.canContinue = saved.canContinue ?? false;
    this.backendState = saved.backendState;

    // The worker shares no login with a container or a private window.
    const routes = {
      direct: cookieStore ? undefined : direct,
      relay: relay(() => this.tabs.ids()),
    };
    this.credentials = new Credentials(saved.credentials, () => {
      this.publishSoon();
      this.poller.pollNow();
    });
    this.http = new HttpClient(origin, routes, this.signal, this.credentials);
    this.http.router.isRelayed ||= saved.isRelayed ?? false;
    if (deps.meta.auth) this.http.expectBasicLogin(deps.meta.auth);

    const onChange = () => this.publishSoon();
    this.store = new SessionStore(
      {
        rules: () => this.rules(),
        seesPrompts: () => this.seesPrompts,
        onChange,
      },
      saved.store,
    );
    this.prompts = new HandedBack(saved.id, onChange);
    const askVersion = async () => (await this.connection()).version?.();
    this.version = new AppVersion(askVersion, deps.meta.newestTested, onChange);
    this.poller = new Poller(() => this.poll(), this.signal);
    this.inspector = new Inspector(this.store, (id) => this.inspect(id), this.signal);
  }

  /** Whether there is still a reason to make requests. */
  get isNeeded() {
    return this.tabs.size > 0 || this.store.unfinished().length > 0;
  }

  connection() {
    this.connecting ??= this.connect().catch((error) => {
      this.connecting = undefined;
      throw error;
    });
    return this.connecting;
  }

  /** Reads one session now, ahead of all regular watching. */
  async read(id: string) {
    this.poller.giveWay();
    const startedAt = Date.now();
    const session = await (await this.connection()).read(id);
    if (session.failure) throw new ServerError(session.failure);
    this.store.applySnapshot(session, { startedAt });
    return session;
  }

  /** The app's page asked for a stop at `at`. */
  async noteStopRequest(sessionId: string, actorId: string, at: number) {
    this.store.noteStopRequest(sessionId, actorId);
    const { stopRequests } = await this.connection();
    if (!(await this.wasRunningAt(sessionId, actorId, at))) return;
    const arrivedAt = at + this.http.roundTripMs;
    this.store.expectStop(sessionId, actorId, arrivedAt, stopRequests.graceMs);
  }

  /** Keep stopped, or with no actor, its end. The core holds it even if the server can't. */
  async hold(sessionId: string, actorId: string | undefined) {
    this.store.hold(sessionId, actorId);
    const connection = await this.connection();
    await connection
      .hold?.(sessionId, actorId !== undefined)
      .catch((error) => logFailure('hold', error));
  }

  /** True once for each lasting outage of a server that was busy. */
  takeOutage() {
    const { outage } = this;
    if (!outage || outage.wasReported || !this.store.isBusy) return false;
    outage.wasReported = outage.polls > 2 && Date.now() - outage.since >= briefOutageMs;
    return outage.wasReported;
  }

  publish() {
    clearTimeout(this.publishTimer);
    this.publishTimer = undefined;
    this.publishedAt = Date.now();
    this.inspector.schedule();
    this.actions.enforceHolds();
    const sessions = [undefined, ...this.store.allViews()];
    if (sessions.some((it) => mayBeVersionFault(this.outage?.failure, it)))
      void this.version.read();
    return this.deps.publish(this);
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
      companionNotice: this.companion?.notice,
      wasBusy: this.store.isBusy,
      isRelayed: this.http.isRelayed,
      tabIds: this.tabs.ids(),
      sessions: this.store
        .allViews()
        .map((session) => ({ ...session, hasPromptsToHandBack: this.prompts.has(session.id) })),
    };
  }

  save(): SavedWatcher {
    const { id, pageLoadedAt, outage, backendState, canContinue } = this;
    const { isRelayed } = this.http;
    const credentials = id.cookieStore ? undefined : this.credentials.headers;
    const store = this.store.save();
    return { id, store, isRelayed, canContinue, pageLoadedAt, outage, backendState, credentials };
  }

  private rules() {
    const settings = this.deps.settings();
    const { autoStopS: afterS, carryOn: carriesOn = false } = settings.sites[this.id.origin] ?? {};
    const thresholdsFor = thresholdsOn(settings, this.id.origin);
    return { thresholdsFor, afterS, carriesOn, canContinue: this.canContinue };
  }

  /** False if its run may have begun after `at`: a Stop is held against no later run. */
  private async wasRunningAt(sessionId: string, actorId: string, at: number) {
    const running = (session?: Session) =>
      session?.actors.find(({ id, phase }) => id === actorId && phase === 'running');
    if (running(this.store.snapshot(sessionId))?.runId !== undefined) return true;
    try {
      const actor = running(await this.read(sessionId));
      return actor !== undefined && (actor.runId === undefined || hadBegunBy(actor, at));
    } catch (error) {
      logFailure('read', error);
      return false;
    }
  }

  private async connect() {
    await this.prompts.load();
    const connection = await this.deps.connect(this.host());
    this.appName = connection.appName ?? this.appName;
    this.companion = connection.companion;
    const { stopRequests } = connection;
    this.seesPrompts = stopRequests.prompted !== undefined;
    this.canContinue = connection.prompt !== undefined;
    onPageRequest(
      { origin: this.id.origin, paths: stopRequests.paths },
      (request, { tabId, timeStamp }) => {
        // Even from a tab that has no overlay yet: a missed prompt could get its run stopped.
        const promptedId = stopRequests.prompted?.(request);
        if (promptedId) this.store.notePrompt(promptedId, timeStamp);
        const target = this.tabs.has(tabId) && stopRequests.match(request);
        if (!target) return;
        void this.noteStopRequest(target.sessionId, target.actorId ?? target.sessionId, timeStamp);
      },
      this.signal,
    );
    return connection;
  }

  private host(): Host {
    const { http, signal, store, poller } = this;
    return {
      http,
      signal,
      pollSoon: () => poller.pollSoon(),
      update: throttleUpdates(
        (sessions) => {
          // Only a poll ends an outage.
          if (!this.outage) for (const session of sessions) store.applySnapshot(session);
        },
        (error) => {
          logFailure('update', error);
          poller.pollSoon();
        },
        signal,
      ),
      tabs: () => this.tabs.all(),
      savedState: this.backendState,
      saveState: (state) => {
        this.backendState = state;
        return this.publish();
      },
    };
  }

  private async poll() {
    const startedAt = Date.now();
    try {
      const wanted = new Set([...this.tabs.wanted(), ...this.store.unfinished()]);
      const sessions = await (await this.connection()).poll([...wanted], this.tabs.shown());
      for (const { id, failure } of sessions) {
        if (failure && !this.store.view(id)?.failure)
          logFailure('session', new ServerError(failure));
      }
      this.store.applyPoll(sessions, startedAt);
      this.polledAt = startedAt;
      this.outage = undefined;
    } catch (error) {
      if (this.signal.aborted) return undefined;
      const failure = logFailure('poll', error);
      if (failure.cause === 'signed-out') this.credentials.dropIfUnattended();
      if (!mayBeVersionFault(failure)) this.version.expire();
      const polls = (this.outage?.polls ?? 0) + 1;
      this.outage = { since: startedAt, ...this.outage, failure, polls };
      this.store.markOffline(failure);
    }
    void this.publish();
    return this.outage?.failure;
  }

  /** Auto-stop acts only here, straight after an inspection of that session. */
  private async inspect(id: string) {
    const startedAt = Date.now();
    const connection = await this.connection();
    const snapshot = await (connection.inspect?.(id) ?? connection.read(id));
    this.store.applySnapshot(snapshot, { startedAt, isInspection: true });
    const session = this.store.view(id);
    const request = session && autoRequest(session, startedAt);
    if (request) this.actions.start(request, { automatic: true });
  }

  private publishSoon() {
    const waitMs = this.publishedAt + leastPublishGapMs - Date.now();
    this.publishTimer ??= setTimeout(() => this.publish(), Math.max(0, waitMs));
  }
}
