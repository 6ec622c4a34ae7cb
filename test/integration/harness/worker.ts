import { compileFunction } from 'node:vm';
import { inject } from 'vitest';

const load = compileFunction(
  `const { globalThis, browser, chrome, console, fetch, navigator, addEventListener, setTimeout,
    setInterval } = scope; ${inject('workerBundle')}; return background;`,
  ['scope'],
  { filename: 'background.js' },
);

const never = () => new Promise(() => {});

/** One life of the real worker. Once it has ended, none of its code runs again. */
export class Worker {
  isAlive = true;
  private readonly listeners = new Map();
  private readonly cleanUps = new Set();

  constructor(readonly host) {}

  start() {
    const api = this.bind(this.host.api, '');
    const timer = (set) => (callback, ms) => {
      const id = set(() => this.isAlive && callback(), ms);
      if (set === setInterval) this.onEnd(() => clearInterval(id));
      return id;
    };
    const scope = {
      browser: api,
      chrome: api,
      console: { ...console, error: (...args) => this.host.errors.push(args) },
      fetch: (url, options) => this.host.network.fetch(url, options, this),
      navigator: { locks: { request: (name, task) => this.withLock(name, task) } },
      // Left to Vitest, which fails the run for an exception that nothing caught.
      addEventListener() {},
      setTimeout: timer(setTimeout),
      setInterval: timer(setInterval),
    };
    load({ ...scope, globalThis: scope }).main();
  }

  end() {
    this.isAlive = false;
    this.listeners.clear();
    for (const cleanUp of this.cleanUps) cleanUp();
  }

  /** Returns a way to take it back. */
  onEnd(cleanUp) {
    this.cleanUps.add(cleanUp);
    return () => this.cleanUps.delete(cleanUp);
  }

  /** Each listener of an event such as `alarms.onAlarm`, with the rest of its arguments. */
  listenersOf(event) {
    if (!this.listeners.has(event)) this.listeners.set(event, new Map());
    return this.listeners.get(event);
  }

  private async withLock(name, task) {
    const result = await navigator.locks.request(this.host.lockName(name), async () => {
      if (!this.isAlive) return undefined;
      const ended = Promise.withResolvers();
      const forget = this.onEnd(ended.resolve);
      return Promise.race([task(), ended.promise]).finally(forget);
    });
    return this.isAlive ? result : never();
  }

  /** This worker's own handle on the browser's API. */
  private bind(api, path) {
    const bound = (name) => {
      if (/^on[A-Z]/.test(name)) return this.event(path + name);
      const member = api[name];
      if (typeof member === 'function') return (...args) => this.call(() => api[name](...args));
      return member && typeof member === 'object' ? this.bind(member, `${path}${name}.`) : member;
    };
    return new Proxy({}, { get: (cache, name) => (cache[name] ??= bound(String(name))) });
  }

  private event(name) {
    return {
      addListener: (listener, ...rest) => void this.listenersOf(name).set(listener, rest),
      removeListener: (listener) => void this.listenersOf(name).delete(listener),
    };
  }

  /** A call takes effect at once, but a worker may be ended before it hears so. */
  private call(method) {
    if (!this.isAlive) return never();
    const result = method();
    if (!(result instanceof Promise)) return result;
    return result.then(async (value) => {
      const copy = value === undefined ? value : JSON.parse(JSON.stringify(value));
      const { apiMs } = this.host;
      if (apiMs) await new Promise((resolve) => setTimeout(resolve, apiMs));
      return this.isAlive ? copy : never();
    });
  }
}
