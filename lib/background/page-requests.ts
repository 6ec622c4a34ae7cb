import browser, { type WebRequest } from 'webextension-polyfill';
import { requestLifeMs } from '@/lib/watch/app-requests';
import type { TabRequest } from '@/lib/watch/platform';

type Details = WebRequest.OnBeforeRequestDetailsType;
type Listener = (request: TabRequest) => void;

const mostHeld = 50;

function jsonOf({ requestBody }: Details): unknown {
  try {
    // A large body comes in parts, which may split a character.
    const decoder = new TextDecoder();
    const parts = requestBody?.raw?.map(({ bytes }) =>
      decoder.decode(bytes as ArrayBuffer, { stream: true }),
    );
    return JSON.parse(parts?.join('') ?? '');
  } catch {
    return undefined;
  }
}

/**
 * Hears the requests by which apps' pages stop and prompt. It can't change or delay one. Make it as
 * the worker starts: only then does such a request wake an ended worker.
 */
export class PageRequests {
  private readonly paths = new Set<string>();
  /** By origin. */
  private readonly listeners = new Map<string, Set<Listener>>();
  /** Those that no watcher was there for. */
  private held: TabRequest[] = [];
  /** By request id, what ends those that are out. */
  private readonly open = new Map<string, () => void>();

  constructor(
    paths: string[],
    private readonly isWatched: (origin: string) => Promise<boolean>,
  ) {
    this.hear(paths);
  }

  /** Adds paths to listen on. The browser tells only of hosts that the user has granted. */
  hear(paths: string[]) {
    const added = paths.filter((path) => !this.paths.has(path));
    if (added.length === 0) return;
    for (const path of added) this.paths.add(path);
    const { onBeforeRequest, onCompleted, onErrorOccurred } = browser.webRequest;
    const urls = added.map((path) => `*://*${path}`);
    const filter: WebRequest.RequestFilter = { urls, types: ['xmlhttprequest'] };
    onBeforeRequest.addListener((details) => void this.begin(details), filter, ['requestBody']);
    onCompleted.addListener(({ requestId }) => this.end(requestId), filter);
    onErrorOccurred.addListener(({ requestId }) => this.end(requestId), filter);
  }

  subscribe(origin: string, listener: Listener, signal: AbortSignal) {
    if (signal.aborted) return;
    const listeners = this.listeners.get(origin) ?? new Set();
    this.listeners.set(origin, listeners.add(listener));
    signal.addEventListener('abort', () => listeners.delete(listener));
    const own = this.held.filter(({ url }) => url.origin === origin);
    this.held = this.held.filter((request) => !own.includes(request));
    for (const request of own) listener(request);
  }

  private async begin(details: Details) {
    const { requestId, tabId, method, requestBody, timeStamp: at } = details;
    // Firefox reports a request twice if the page has a service worker.
    if (tabId < 0 || this.open.has(requestId)) return;
    const { promise: finished, resolve } = Promise.withResolvers<void>();
    this.open.set(requestId, resolve);
    const url = new URL(details.url);
    if (!(await this.isWatched(url.origin))) return;

    const hasBody = Boolean(requestBody?.formData ?? requestBody?.raw?.length);
    const request = { method, url, json: jsonOf(details), hasBody, finished, tabId, at };
    const listeners = this.listeners.get(url.origin);
    if (listeners?.size) for (const listener of listeners) listener(request);
    else if (method !== 'GET') this.hold(request);
  }

  private hold(request: TabRequest) {
    this.held = [...this.held, request].slice(-mostHeld);
    setTimeout(() => {
      this.held = this.held.filter((other) => other !== request);
    }, requestLifeMs);
  }

  private end(requestId: string) {
    this.open.get(requestId)?.();
    this.open.delete(requestId);
  }
}
