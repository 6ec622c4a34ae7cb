import { keyOf, privateStore, type ServerId } from '@/lib/model/views';
import {
  type BusyServer,
  type BusyServers,
  busyServers,
  setBusyServer,
} from '@/lib/storage/busy-servers';
import { isOn, type LookAfter, storedLookAfter } from '@/lib/storage/look-after';
import { hasBudget, type Settings, storedSettings } from '@/lib/storage/settings';
import { seenSites } from '@/lib/storage/sites';
import type { Entry, Need, Notice } from '@/lib/supervisor/events';
import { needsWatching } from '@/lib/supervisor/lifetime';
import { fromStored } from '@/lib/watch/sessions';
import { reconnectMs } from '@/lib/watch/tabs';
import { type News, type SavedWatcher, Watcher } from '@/lib/watch/watcher';
import { keepAlarm } from './alarms';
import { backendOf } from './backends';
import type { PageRequests } from './page-requests';
import { platformFor, rulesOn } from './platform';
import { savedWatchers, saveWatcher } from './saved-watchers';

export interface Observer {
  changed?(watcher: Watcher): void;
  ended?(watcher: Watcher): void;
  /** The settings, the switch or the browser's grants may have changed. */
  rulesChanged?(): void;
  notice?(notice: News<Notice>, watcher: Watcher): void;
  need?(need: News<Need>, watcher: Watcher): void;
  entry?(entry: News<Entry>, watcher: Watcher): Promise<void>;
  /** A server that was busy has been out of reach for a while. */
  outage?(watcher: Watcher): void;
}

/** All the watchers. Starts and ends them, and brings them back when the worker was ended. */
export class WatcherRegistry {
  readonly watchers = new Map<string, Watcher>();
  readonly observers = new Set<Observer>();
  private hasAlarm?: boolean;

  private constructor(
    public settings: Settings,
    public lookAfter: LookAfter | null,
    /** By origin, the backend that was last used there. */
    public seen: Record<string, string>,
    private readonly busy: BusyServers,
    readonly pageRequests: PageRequests,
  ) {}

  static async load(pageRequests: PageRequests) {
    const [settings, lookAfter, seen, busy, saved] = await Promise.all([
      storedSettings.getValue(),
      storedLookAfter.getValue(),
      seenSites.getValue(),
      busyServers.getValue(),
      savedWatchers(),
    ]);
    const registry = new WatcherRegistry(settings, lookAfter, seen, { ...busy }, pageRequests);
    for (const state of saved) registry.start(registry.create(state));
    return registry;
  }

  /**
   * The watcher of a server. Where another app has taken over the address, the newest page says
   * which app is there, and an older one gets no watcher.
   */
  open(id: ServerId, pageLoadedAt = 0) {
    const known = this.watchers.get(keyOf(id));
    if (known?.id.backend === id.backend) {
      known.pageLoadedAt = Math.max(known.pageLoadedAt, pageLoadedAt);
      return known;
    }
    if (known && known.pageLoadedAt >= pageLoadedAt) return undefined;
    if (known) this.end(known);
    const stored = this.busy[keyOf(id)];
    const sessions = stored?.id.backend === id.backend ? fromStored(stored) : undefined;
    return this.create({ id, sessions, pageLoadedAt });
  }

  /** Picks up the servers that were busy when a restart, a pause or an edit ended their watchers. */
  resumeBusy(mayWatch: (id: ServerId) => boolean) {
    for (const [key, { id, sessions }] of Object.entries(this.busy)) {
      const wasBusy = Object.values(sessions).some((actors) => needsWatching(actors, Date.now()));
      if (this.watchers.has(key) || !wasBusy || !mayWatch(id)) continue;
      const watcher = this.open(id);
      if (watcher) this.start(watcher);
    }
  }

  /** Looks at each known server on which Unstick may act, even with no tab: a run may begin elsewhere. */
  keepLooking(mayWatch: (id: ServerId) => boolean) {
    for (const watcher of this.watchers.values()) this.endIfNotNeeded(watcher);
    for (const [origin, backend] of Object.entries(this.seen)) {
      const id = { origin, backend };
      if (!this.watchers.has(keyOf(id)) && this.isKept(id) && mayWatch(id))
        this.open(id)?.keepLooking();
    }
  }

  /** Drops what was kept of servers that the user no longer wants watched at all. */
  forgetBusy(isUnwanted: (id: ServerId) => boolean) {
    for (const [key, { id }] of Object.entries(this.busy)) {
      if (isUnwanted(id)) void this.remember(key, undefined);
    }
  }

  end(watcher: Watcher) {
    if (this.watchers.get(watcher.key) !== watcher) return;
    watcher.end();
    this.watchers.delete(watcher.key);
    for (const observer of this.observers) observer.ended?.(watcher);
    void this.save(watcher);
  }

  endIfNotNeeded(watcher: Watcher) {
    if (!this.mayStay(watcher)) setTimeout(() => this.letGo(watcher), reconnectMs);
  }

  private isKept({ origin, backend, cookieStore }: ServerId) {
    const { settings, lookAfter, seen } = this;
    const hasAutoStop = settings.sites[origin]?.autoStopS !== undefined;
    const mayAct = isOn(lookAfter) || hasAutoStop || hasBudget(settings, origin);
    return mayAct && seen[origin] === backend && !cookieStore;
  }

  /** Only the user's switch keeps a borrowed login for a server on which nothing runs. */
  private mayStay({ isNeeded, id, credentials }: Watcher) {
    const hasLogin = Object.keys(credentials.headers).length > 0;
    return isNeeded || (this.isKept(id) && (isOn(this.lookAfter) || !hasLogin));
  }

  private letGo(watcher: Watcher) {
    if (this.mayStay(watcher) || this.watchers.get(watcher.key) !== watcher) return;
    this.end(watcher);
    if (this.isKept(watcher.id)) this.open(watcher.id)?.keepLooking();
  }

  private create(saved: SavedWatcher) {
    const platform = platformFor(saved.id, {
      rules: () => rulesOn(this.settings, saved.id.origin, this.lookAfter),
      pageRequests: this.pageRequests,
      publish: (watcher) => this.publish(watcher),
    });
    const watcher = new Watcher(backendOf(saved.id.backend), platform, saved);
    this.watchers.set(watcher.key, watcher);
    return watcher;
  }

  /** For a watcher that no tab asked for. */
  private start(watcher: Watcher) {
    this.endIfNotNeeded(watcher);
    if (!watcher.isNeeded) return void (this.mayStay(watcher) && watcher.keepLooking());
    const resume = () => {
      watcher.poller.pollNow();
      watcher.actions.resume();
    };
    if (watcher.http.isRelayed) setTimeout(resume, reconnectMs);
    else resume();
  }

  private async publish(watcher: Watcher) {
    const observers = [...this.observers];
    // An ended watcher still has the receipts of the actions that its end cancelled. Its state is
    // no longer stored, so anything else would be told again by the next one.
    const isLive = !watcher.signal.aborted;
    const news = watcher.takeNews().filter(({ type }) => isLive || type === 'entry');
    const hasOutage = isLive && watcher.takeOutage();
    // Begun before the save, so that the history and the pushes have all that the stored state takes for done.
    for (const item of news) {
      for (const observer of observers) {
        if (item.type === 'entry') void observer.entry?.(item, watcher);
        if (item.type === 'need') observer.need?.(item, watcher);
      }
    }
    if (isLive) {
      for (const observer of observers) observer.changed?.(watcher);
      this.endIfNotNeeded(watcher);
      // Saved first, so that a worker that is ended here doesn't announce anything twice.
      await Promise.all([this.save(watcher), this.rememberIfBusy(watcher)]);
    }
    for (const observer of observers) {
      for (const notice of news) if (notice.type === 'notice') observer.notice?.(notice, watcher);
      if (hasOutage) observer.outage?.(watcher);
    }
  }

  /** Saving is also the activity that keeps the worker alive. The alarm is for when it isn't. */
  private async save({ key }: Watcher) {
    const needsAlarm = this.watchers.size > 0;
    if (needsAlarm !== this.hasAlarm) {
      this.hasAlarm = needsAlarm;
      void keepAlarm('revive', needsAlarm && 0.5);
    }
    await saveWatcher(key, this.watchers.get(key)?.save());
  }

  private async rememberIfBusy({ id, key, sessions }: Watcher) {
    if (id.cookieStore === privateStore) return;
    const stored = sessions.stored();
    const isEmpty = Object.keys(stored.sessions).length + stored.autoStops.length === 0;
    await this.remember(key, isEmpty ? undefined : { id, ...stored });
  }

  /** It goes to the disk, so only when it has changed. */
  private async remember(key: string, server: BusyServer | undefined) {
    if (JSON.stringify(server) === JSON.stringify(this.busy[key])) return;
    if (server) this.busy[key] = server;
    else delete this.busy[key];
    await setBusyServer(key, server);
  }
}
