import type { BackendApi, Connection } from '../backends/types';
import { limitsOn } from '../settings/limits';
import type { Settings } from '../settings/settings';
import { delay, hour } from '../time';
import type { Route } from '../transport/route';
import { Server } from '../transport/server';
import { autoStopTime } from './auto-stop';
import type { HandedBack } from './handed-back';
import { leadOf } from './lead';
import { type Entry, Ledger, type SavedLedger } from './ledger';
import { Poller } from './poller';
import { Tabs } from './tabs';
import { type Address, keyOf, type ServerView, type SessionView } from './view';

/** With no tab open, a server that stays out of reach for this long is let go. */
const abandonMs = hour;
/** A stream's events come in bursts, and each publishing is a write and a message to every tab. */
const burstMs = 100;

export interface Surroundings {
  settings(): Settings;
  handedBack: HandedBack;
  routes(address: Address, tabs: Tabs): { direct?: Route; relay: Route };
  /** Shows and saves the watcher's state. */
  changed(watcher: Watcher): Promise<void>;
  /** Called after each good reading. */
  wasRead(watcher: Watcher): void;
}

export interface SavedWatcher {
  address: Address;
  isRelayed: boolean;
  ledger: SavedLedger;
}

/** Watches one server under one login, for all of its tabs. */
export class Watcher {
  readonly key: string;
  appName: string;
  readonly tabs = new Tabs();
  readonly ledger: Ledger;
  readonly poller: Poller;
  private readonly server: Server;
  private readonly lifetime = new AbortController();
  private connecting?: Promise<Connection>;
  private duePublish?: ReturnType<typeof setTimeout>;

  constructor(
    readonly address: Address,
    private readonly api: BackendApi,
    readonly surroundings: Surroundings,
    saved?: SavedWatcher,
  ) {
    this.key = keyOf(address);
    this.appName = api.name;
    this.server = new Server(address.origin, surroundings.routes(address, this.tabs));
    this.server.routes.isRelayed ||= saved?.isRelayed ?? false;
    const limits = () => limitsOn(surroundings.settings(), address.origin);
    this.ledger = new Ledger(limits, saved?.ledger);
    this.poller = new Poller(
      () => this.read(),
      () => this.afterReading(),
      this.lifetime.signal,
    );
  }

  connection() {
    this.connecting ??= Promise.resolve(
      this.api.connect({
        server: this.server,
        signal: this.lifetime.signal,
        readSoon: () => this.poller.readSoon(),
        update: (sessions) => {
          for (const session of sessions) this.ledger.absorb(session, Date.now());
          this.publishSoon();
        },
      }),
    ).then((connection) => {
      this.appName = connection.appName ?? this.appName;
      return connection;
    });
    return this.connecting;
  }

  /** Reads one session now, ahead of all regular watching. */
  async readOne(id: string) {
    this.poller.giveWay();
    const readAt = Date.now();
    const session = await (await this.connection()).readFresh(id);
    this.ledger.absorb(session, Date.now(), readAt);
    return session;
  }

  /** Shows how one session stands at a time. A reading of the whole server can take a second. */
  async checkAt(at: number, id: string) {
    // A timer may fire a moment early.
    while (Date.now() < at) await delay(at - Date.now());
    if (this.lifetime.signal.aborted || this.poller.trouble) return;
    // It is for the regular reading to say what is wrong with a server.
    await this.readOne(id).then(
      () => this.publish(),
      () => this.poller.readSoon(),
    );
  }

  /** Whether there is still a reason to make requests. */
  get isNeeded() {
    const { troubleSince = Date.now() } = this.poller;
    const hasWork = this.ledger.unfinished().length > 0 && Date.now() - troubleSince < abandonMs;
    return this.tabs.size > 0 || hasWork;
  }

  async publish() {
    clearTimeout(this.duePublish);
    this.duePublish = undefined;
    if (!this.lifetime.signal.aborted) await this.surroundings.changed(this);
  }

  end() {
    this.lifetime.abort();
  }

  view(): ServerView {
    return {
      ...this.address,
      key: this.key,
      appName: this.appName,
      readAt: this.ledger.readAt,
      trouble: this.poller.trouble,
      isRelayed: this.server.isRelayed,
      sessions: [...this.ledger.entries.values()].map((entry) => this.viewOf(entry)),
    };
  }

  sessionView(id: string) {
    const entry = this.ledger.entries.get(id);
    return entry && this.viewOf(entry);
  }

  save(): SavedWatcher {
    return { address: this.address, isRelayed: this.server.isRelayed, ledger: this.ledger.save() };
  }

  private publishSoon() {
    this.duePublish ??= setTimeout(() => this.publish(), burstMs);
  }

  private async read() {
    const readAt = Date.now();
    const wanted = new Set([...this.tabs.wanted(), ...this.ledger.unfinished()]);
    const sessions = await (await this.connection()).read([...wanted], this.tabs.shown());
    this.ledger.absorbAll(sessions, readAt, Date.now());
  }

  private afterReading() {
    if (this.poller.trouble) this.ledger.noteOffline();
    else this.surroundings.wasRead(this);
    void this.publish();
  }

  private viewOf({ session, actors }: Entry): SessionView {
    const dossier = this.ledger.dossier(session.id);
    const { timeline, journal, receipt, following, followedEnd } = dossier;
    const trouble = this.poller.trouble ?? session.trouble;
    const autoStopAt = autoStopTime({
      afterS: this.surroundings.settings().sites[this.address.origin]?.autoStopS,
      dossier,
      actors,
      blind: this.ledger.blind,
      earlier: this.ledger.autoStops,
      now: Date.now(),
    });
    const state = trouble ? 'offline' : leadOf({ actors }).finding.state;
    return {
      ...session,
      state: journal ? 'stopping' : state,
      actors,
      timeline,
      journal,
      receipt,
      following,
      followedEnd,
      autoStopAt: trouble ? undefined : autoStopAt,
      hasPromptsToHandBack: this.surroundings.handedBack.has(this.address, session.id),
    };
  }
}
