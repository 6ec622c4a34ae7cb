import { fakeBrowser } from 'wxt/testing/fake-browser';
import { gatherMessages } from '@/modules/locales';
import { Network } from './network.ts';
import { Worker } from './worker.ts';

const messages = gatherMessages(process.cwd(), 'en');

/** The English text of a message, as the worker gets it. */
export const english = (key, args = []) =>
  messages.get(key)?.replace(/\$(\d)/g, (_, place) => args[place - 1] ?? '') ?? '';

function matches(pattern, url) {
  const { protocol, hostname, pathname, search } = new URL(url);
  const source = pattern.replace(/[.?+[\]]/g, '\\$&').replaceAll('*', '.*');
  return new RegExp(`^${source}$`).test(`${protocol}//${hostname}${pathname}${search}`);
}

/** Both ends of a port. Messages are copied, and arrive a moment later. */
function portPair(name, sender) {
  let isOpen = true;
  const ends = [0, 1].map((side) => {
    const event = () => {
      const listeners = [];
      return { listeners, addListener: (listener) => listeners.push(listener) };
    };
    const tell = (type, value) =>
      queueMicrotask(() => {
        for (const listener of ends[1 - side][type].listeners) listener(value);
      });
    return {
      name,
      sender,
      onMessage: event(),
      onDisconnect: event(),
      postMessage(message) {
        if (!isOpen) throw new Error('Attempting to use a disconnected port object');
        tell('onMessage', JSON.parse(JSON.stringify(message)));
      },
      disconnect() {
        if (isOpen) tell('onDisconnect');
        isOpen = false;
      },
    };
  });
  return ends;
}

/** WXT's fake browser, with what it lacks: a worker that ends and wakes, ports, and requests. */
export class Browser {
  /** The open tabs and popups. */
  readonly pages = new Set();
  /** Every notification that was made, also those that are gone. */
  readonly notifications = [];
  /** What the worker gave to `console.error`. */
  readonly errors = [];
  /** How long a call of the browser's API takes. */
  apiMs = 0;
  /** The patterns of the hosts that the user has granted. */
  readonly grants = new Set();
  worker?: Worker;
  readonly api;
  private readonly alarmTimers = new Map();
  isRunning = true;
  keepsAwake = false;
  private requestCount = 0;

  /** A second browser has a `profile` of its own, and the first one's network. */
  constructor(
    readonly network = new Network(),
    readonly profile = fakeBrowser,
  ) {
    profile.reset();
    this.api = this.createApi();
    profile.storage.local.onChanged.addListener((changes) => {
      // The worker hears of its own writes too, but listens only for these.
      const isHeard = ['settings', 'profiles', 'lookAfter', 'seenSites'].some(
        (key) => changes[key],
      );
      if (isHeard) this.emit('storage.local.onChanged', changes);
    });
  }

  /** Gives the worker an event, and starts it first if need be. */
  emit(event, ...args) {
    this.wake();
    for (const listener of [...(this.worker?.listenersOf(event).keys() ?? [])]) listener(...args);
  }

  /** Its timers, requests, ports, locks and listeners die. Storage and alarms stay. */
  endWorker() {
    this.worker?.end();
    this.worker = undefined;
  }

  /** Tabs, alarms, notifications and session storage go too. */
  async quit() {
    this.isRunning = this.keepsAwake = false;
    for (const page of this.pages) page.close();
    this.endWorker();
    for (const name of this.alarmTimers.keys()) await this.api.alarms.clear(name);
    this.profile.notifications.resetState();
    this.profile.action.resetState();
    await this.profile.storage.session.clear();
  }

  launch() {
    this.isRunning = true;
    this.emit('runtime.onStartup');
  }

  async restart() {
    await this.quit();
    this.launch();
  }

  /** A page's end of a new port to the worker. */
  connect(name, sender) {
    const [near, far] = portPair(name, sender);
    this.emit('runtime.onConnect', far);
    this.closeWithWorker(far);
    return near;
  }

  /** Rejects if the handler throws, or if the worker is ended before it has replied. */
  sendMessage(type, data, sender) {
    return new Promise((resolve, reject) => {
      const message = JSON.parse(JSON.stringify({ id: 0, type, data, timestamp: Date.now() }));
      this.emit('runtime.onMessage', message, sender, ({ res, err }) => {
        forget();
        if (err) reject(new Error(err.message));
        else resolve(res);
      });
      const forget = this.worker?.onEnd(() => reject(new Error('The message channel closed')));
    });
  }

  /** A request of the app's own page, which `webRequest` shows to the worker, and wakes it for. */
  async pageRequest(tabId, url, json) {
    const body = JSON.stringify(json);
    const bytes = new TextEncoder().encode(body);
    const details = {
      requestId: String(++this.requestCount),
      tabId,
      url,
      method: 'POST',
      timeStamp: Date.now(),
      // In parts, as a large one is.
      requestBody: {
        raw: [bytes.slice(0, 9), bytes.slice(9)].map(({ buffer }) => ({ bytes: buffer })),
      },
    };
    const tell = (event) => {
      for (const [listener, [{ urls }]] of this.worker?.listenersOf(`webRequest.${event}`) ?? []) {
        if (urls.some((pattern) => matches(pattern, url))) listener(details);
      }
    };
    this.wake();
    tell('onBeforeRequest');
    await this.network.fetch(url, { method: 'POST', body }, undefined, 'page').then(
      () => tell('onCompleted'),
      () => tell('onErrorOccurred'),
    );
  }

  /** The first browser's locks are the test's too, which stands for its popup and options. */
  lockName(name) {
    return this.profile === fakeBrowser ? name : `second ${name}`;
  }

  async stored(key, area = 'local') {
    return (await this.profile.storage[area].get(key))[key];
  }

  async toolbar() {
    const { action } = this.profile;
    return { badge: await action.getBadgeText({}), title: await action.getTitle({}) };
  }

  /** The notifications that are still on the screen. */
  async shownNotifications() {
    return Object.values(await this.profile.notifications.getAll());
  }

  private wake() {
    if (!this.isRunning || this.worker) return;
    this.worker = new Worker(this);
    this.worker.start();
  }

  private closeWithWorker(port) {
    const forget = this.worker?.onEnd(() => {
      port.onMessage.listeners.length = port.onDisconnect.listeners.length = 0;
      port.disconnect();
    });
    port.onDisconnect.addListener(() => forget?.());
  }

  private createApi() {
    const { runtime, storage, action, notifications, alarms, tabs, windows } = this.profile;
    const nothing = async () => {};
    const rules = [];
    return {
      runtime: { id: runtime.id, getURL: runtime.getURL },
      storage,
      action,
      windows,
      power: {
        requestKeepAwake: () => Object.assign(this, { keepsAwake: true }),
        releaseKeepAwake: () => Object.assign(this, { keepsAwake: false }),
      },
      commands: {},
      webRequest: {},
      i18n: { getMessage: english },
      permissions: { contains: async ({ origins }) => origins.every((it) => this.grants.has(it)) },
      declarativeNetRequest: {
        getSessionRules: async () => rules,
        updateSessionRules: async ({ addRules }) => void rules.push(...addRules),
      },
      scripting: {
        registerContentScripts: nothing,
        unregisterContentScripts: nothing,
        executeScript: async ({ target }) => this.tab(target.tabId)?.inject(),
      },
      notifications: {
        ...notifications,
        create: (id, options) => {
          const [headline] = options.message.split('\n');
          this.notifications.push({ id, at: Date.now(), headline, ...options });
          return notifications.create(id, options);
        },
      },
      alarms: {
        get: async (name) => (this.alarmTimers.has(name) ? { name } : undefined),
        create: async (name, info) => {
          alarms.create(name, info);
          clearInterval(this.alarmTimers.get(name));
          const ring = () => this.emit('alarms.onAlarm', { name });
          this.alarmTimers.set(name, setInterval(ring, info.periodInMinutes * 60_000));
        },
        clear: (name) => {
          clearInterval(this.alarmTimers.get(name));
          this.alarmTimers.delete(name);
          return alarms.clear(name);
        },
      },
      tabs: {
        ...tabs,
        query: async () => [...this.pages].flatMap(({ sender }) => sender.tab ?? []),
        update: async (tabId) => this.tab(tabId).activate(),
        connect: (tabId, { name }) => {
          const [near, far] = portPair(name);
          this.closeWithWorker(near);
          const tab = this.tab(tabId);
          if (tab) tab.serveRelay(far);
          else far.disconnect();
          return near;
        },
      },
    };
  }

  private tab(id) {
    return [...this.pages].find((page) => page.id === id);
  }
}
