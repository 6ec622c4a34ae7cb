import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { metas } from '@/lib/backends/meta';
import { second } from '@/lib/model/time';
import { keyOf, privateStore, type ServerId } from '@/lib/model/views';
import { type BusyServers, busyServers, setBusyServer } from '@/lib/storage/busy-servers';
import { type Settings, storedSettings } from '@/lib/storage/settings';
import type { Connect } from '@/lib/watch/backend';
import { type SessionEvent, SessionStore } from '@/lib/watch/session-store';
import { type SavedWatcher, Watcher } from '@/lib/watch/watcher';

/** Time enough for tabs to find a restarted worker, or to reload. */
const lingerMs = 2 * second;
const reviveAlarm = 'revive';

const connectors = import.meta.glob<Connect>('../backends/*/background/index.ts', {
  eager: true,
  import: 'connect',
});

const savedWatchers = storage.defineItem<SavedWatcher[]>('session:watchers', {
  version: 1,
  fallback: [],
});

export interface Observer {
  changed?(watcher: Watcher): void;
  ended?(watcher: Watcher): void;
  sessionEvent?(event: SessionEvent, watcher: Watcher): void;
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
    private readonly busy: BusyServers,
  ) {}

  static async load() {
    const [settings, busy, saved] = await Promise.all([
      storedSettings.getValue(),
      busyServers.getValue(),
      savedWatchers.getValue(),
    ]);
    const registry = new WatcherRegistry(settings, { ...busy });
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
    const memory = this.busy[keyOf(id)];
    const store = memory?.id.backend === id.backend ? SessionStore.restore(memory) : undefined;
    return this.create({ id, store, pageLoadedAt });
  }

  /** Picks up the servers that were busy when a restart, a pause or an edit ended their watchers. */
  resumeBusy(mayWatch: (id: ServerId) => boolean) {
    for (const [key, { id, sessions }] of Object.entries(this.busy)) {
      if (this.watchers.has(key) || Object.keys(sessions).length === 0 || !mayWatch(id)) continue;
      const watcher = this.open(id);
      if (watcher) this.start(watcher);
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
    void this.save();
  }

  endIfNotNeeded(watcher: Watcher) {
    if (watcher.isNeeded) return;
    setTimeout(() => watcher.isNeeded || this.end(watcher), lingerMs);
  }

  private create(saved: SavedWatcher) {
    const meta = metas.get(saved.id.backend);
    const connect = connectors[`../backends/${meta?.folder}/background/index.ts`];
    if (!meta || !connect) throw new Error(`No backend is called ${saved.id.backend}`);
    const watcher = new Watcher(
      { meta, connect, settings: () => this.settings, publish: (it) => this.publish(it) },
      saved,
    );
    this.watchers.set(watcher.key, watcher);
    return watcher;
  }

  /** For a watcher that no tab asked for. */
  private start(watcher: Watcher) {
    this.endIfNotNeeded(watcher);
    if (!watcher.isNeeded) return;
    const resume = () => {
      watcher.poller.pollNow();
      watcher.actions.resume();
    };
    if (watcher.http.isRelayed) setTimeout(resume, lingerMs);
    else resume();
  }

  private async publish(watcher: Watcher) {
    const events = watcher.store.takeEvents();
    // An ended watcher still has the receipts of the actions that its end cancelled.
    const isLive = !watcher.signal.aborted;
    const hasOutage = isLive && watcher.takeOutage();
    if (isLive) {
      for (const observer of this.observers) observer.changed?.(watcher);
      this.endIfNotNeeded(watcher);
      // Saved first, so that a worker that is ended here doesn't announce anything twice.
      await Promise.all([this.save(), this.rememberIfBusy(watcher)]);
    }
    for (const observer of this.observers) {
      for (const event of events) observer.sessionEvent?.(event, watcher);
      if (hasOutage) observer.outage?.(watcher);
    }
  }

  /** Saving is also the activity that keeps the worker alive. The alarm is for when it isn't. */
  private async save() {
    const needsAlarm = this.watchers.size > 0;
    if (needsAlarm !== this.hasAlarm) {
      this.hasAlarm = needsAlarm;
      if (needsAlarm) void browser.alarms.create(reviveAlarm, { periodInMinutes: 0.5 });
      else void browser.alarms.clear(reviveAlarm);
    }
    await savedWatchers.setValue([...this.watchers.values()].map((watcher) => watcher.save()));
  }

  private async rememberIfBusy({ id, key, store }: Watcher) {
    if (id.cookieStore === privateStore) return;
    const memory = store.memory();
    const { sessions, autoStops, closedEnds } = memory;
    const isEmpty = Object.keys(sessions).length + autoStops.length === 0 && !closedEnds;
    await this.remember(key, isEmpty ? undefined : { id, ...memory });
  }

  /** It goes to the disk, so only when it has changed. */
  private async remember(key: string, server: BusyServers[string] | undefined) {
    if (JSON.stringify(server) === JSON.stringify(this.busy[key])) return;
    if (server) this.busy[key] = server;
    else delete this.busy[key];
    await setBusyServer(key, server);
  }
}
