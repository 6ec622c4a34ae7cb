import browser from 'webextension-polyfill';
import { storage } from 'wxt/utils/storage';
import { apis } from '../backends/apis';
import { type Settings, storedSettings } from '../settings/settings';
import { second } from '../time';
import { direct } from '../transport/direct';
import { relay } from '../transport/relay';
import type { News } from './dossier';
import { HandedBack } from './handed-back';
import { giveDueAutoStops, unfinishedOrders } from './orders';
import { type Address, keyOf, type SessionView } from './view';
import { type SavedWatcher, type Surroundings, Watcher } from './watcher';

/** Time enough for tabs to find a restarted worker, or to reload. */
const lingerMs = 2 * second;
const reviveAlarm = 'revive';

const saved = storage.defineItem<SavedWatcher[]>('session:watchers', { version: 1, fallback: [] });

export interface Observer {
  changed?(watcher: Watcher): void;
  ended?(watcher: Watcher): void;
  news?(kind: News, session: SessionView, watcher: Watcher): void;
}

/** All the watchers. Starts and ends them, and brings them back when the worker was ended. */
export class Hub {
  readonly watchers = new Map<string, Watcher>();
  readonly observers = new Set<Observer>();
  private readonly surroundings: Surroundings;
  private hasAlarm?: boolean;

  private constructor(
    public settings: Settings,
    handedBack: HandedBack,
  ) {
    this.surroundings = {
      settings: () => this.settings,
      handedBack,
      routes: ({ store }, tabs) => ({
        direct: store === undefined ? direct : undefined,
        relay: relay(() => tabs.ids()),
      }),
      changed: (watcher) => this.changed(watcher),
      wasRead: giveDueAutoStops,
    };
  }

  static async load() {
    const [settings, handedBack, earlier] = await Promise.all([
      storedSettings.getValue(),
      HandedBack.load(),
      saved.getValue(),
    ]);
    const hub = new Hub(settings, handedBack);
    for (const state of earlier) hub.revive(state);
    return hub;
  }

  /** The watcher of an address. It makes no request until it is asked to read. */
  open(address: Address, state?: SavedWatcher) {
    const known = this.watchers.get(keyOf(address));
    if (known?.address.backend === address.backend) return known;
    if (known) this.end(known);
    const api = apis.get(address.backend);
    if (!api) throw new Error(`No backend is called ${address.backend}`);
    const watcher = new Watcher(address, api, this.surroundings, state);
    this.watchers.set(watcher.key, watcher);
    return watcher;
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

  private revive(state: SavedWatcher) {
    const watcher = this.open(state.address, state);
    this.endIfNotNeeded(watcher);
    if (!watcher.isNeeded) return;
    const orders = unfinishedOrders(watcher);
    const resume = () => {
      watcher.poller.readSoon();
      for (const goOn of orders) void goOn();
    };
    if (state.isRelayed) setTimeout(resume, lingerMs);
    else resume();
  }

  private async changed(watcher: Watcher) {
    const news = watcher.ledger.takeNews();
    for (const observer of this.observers) observer.changed?.(watcher);
    this.endIfNotNeeded(watcher);
    // Saved first, so that a worker that is ended here doesn't tell the news twice.
    const sessions = news.map(({ sessionId }) => watcher.sessionView(sessionId));
    await this.save();
    for (const [index, { kind }] of news.entries()) {
      const session = sessions[index];
      if (session) for (const observer of this.observers) observer.news?.(kind, session, watcher);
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
    await saved.setValue([...this.watchers.values()].map((watcher) => watcher.save()));
  }
}
