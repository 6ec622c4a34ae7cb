import { findActor } from '@/lib/model/snapshot';
import { requestFor, worstActor } from '@/lib/model/views';

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** What a tab and the popup share: a port that reopens, and commands that are tried twice. */
class Page {
  protected port;
  protected isClosed = false;
  protected isPassive = false;

  constructor(
    protected readonly browser,
    readonly sender,
  ) {
    browser.pages.add(this);
  }

  close() {
    this.isClosed = true;
    this.browser.pages.delete(this);
    this.disconnect();
  }

  async send(type, data) {
    try {
      return await this.browser.sendMessage(type, data, this.sender);
    } catch {
      await pause(500);
      if (this.isClosed) return new Promise(() => {});
      return this.browser.sendMessage(type, data, this.sender);
    }
  }

  /** Sends one of a session's commands, such as `keepWaiting`. */
  command(type, sessionId, more = {}) {
    const { autoActorId, continueOffer, actors = [] } = this.session(sessionId) ?? {};
    // These two buttons stand beside one actor's note.
    const actorId = {
      cancelAutoStop: autoActorId ?? continueOffer?.actorId ?? actors[0]?.id,
      keepWaiting: actors.length > 0 ? worstActor({ actors }).id : undefined,
    }[type];
    return this.send(type, { server: this.serverOf(sessionId).key, sessionId, actorId, ...more });
  }

  /** For the run that this page shows now, which may be out of date. */
  forceStop(sessionId, actorId = undefined) {
    const session = this.session(sessionId);
    const request = requestFor('stop', session, findActor(session, actorId) ?? session.actors[0]);
    return this.send('startAction', { server: this.serverOf(sessionId).key, request });
  }

  session(id) {
    return this.serverOf(id)?.sessions.find((session) => session.id === id);
  }

  protected connect(name) {
    if (this.isClosed || this.port) return;
    const retry = () => void setTimeout(() => this.connect(name), 100);
    if (this.isPassive && !this.browser.worker) return retry();
    const port = this.browser.connect(name, this.sender);
    this.port = port;
    port.onMessage.addListener((update) => this.port === port && this.receive(update));
    port.onDisconnect.addListener(() => {
      this.port = undefined;
      retry();
    });
    this.onOpen?.();
  }

  protected disconnect() {
    this.port?.disconnect();
    this.port = undefined;
  }
}

export class Popup extends Page {
  servers = [];
  /** Gets every update. */
  onUpdate;

  /** One that is `passive` lets an ended worker sleep, as if no page were open. */
  constructor(browser, { isPassive = false } = {}) {
    super(browser, { url: browser.api.runtime.getURL('popup.html') });
    this.isPassive = isPassive;
    this.connect('overview');
  }

  get sessions() {
    return this.servers.flatMap(({ sessions }) => sessions);
  }

  serverOf(sessionId) {
    return this.servers.find(({ sessions }) => sessions.some(({ id }) => id === sessionId));
  }

  protected receive(servers) {
    this.servers = servers;
    this.onUpdate?.(servers);
  }
}

let tabCount = 0;

/** An app's page with the overlay's script in it. */
export class Tab extends Page {
  readonly id;
  server;
  isRetired = false;
  /** Each state that its session was shown in, in turn. */
  readonly states = [];
  /** The prompts that were handed back. */
  readonly composer = [];
  /** False stands for a page whose composer has not been drawn. */
  hasComposer = true;
  readonly presence;
  private isTaking = false;
  /** In the composer, but not yet confirmed. */
  private placed;

  constructor(
    browser,
    readonly origin,
    { incognito = false, cookieStoreId = undefined, isLoading = false, ...presence } = {},
  ) {
    const tab = { id: ++tabCount, url: `${origin}/`, incognito, cookieStoreId };
    super(browser, { tab, url: tab.url, frameId: 0 });
    this.id = tab.id;
    this.presence = {
      backend: 'pi-web',
      loadedAt: Date.now(),
      otherSessionIds: [],
      isBusy: false,
      isVisible: true,
      hasFocus: false,
      ...presence,
    };
    // A page that is loading has no overlay until it is injected.
    if (!isLoading) this.connect('tab');
  }

  /** What the overlay draws. */
  get view() {
    return this.session(this.presence.sessionId);
  }

  get state() {
    return this.view?.state;
  }

  serverOf() {
    return this.server;
  }

  command(type, more = {}) {
    return super.command(type, this.presence.sessionId, more);
  }

  forceStop(actorId?) {
    return super.forceStop(this.presence.sessionId, actorId);
  }

  /** The app's own Stop. */
  pressStop() {
    this.post({ type: 'abort' });
  }

  /** A command that the app's own page sends for its session. */
  post(json) {
    const url = `${this.origin}/api/agent/${this.presence.sessionId}`;
    void this.browser.pageRequest(this.id, url, json);
  }

  change(presence) {
    Object.assign(this.presence, presence);
    this.onOpen();
  }

  activate() {
    this.change({ isVisible: true, hasFocus: true });
    return this.sender.tab;
  }

  /** The worker has run the detector here, which starts a retired overlay afresh. */
  inject() {
    this.isRetired = false;
    this.connect('tab');
  }

  serveRelay(port) {
    const request = new AbortController();
    port.onDisconnect.addListener(() => request.abort());
    port.onMessage.addListener((message) =>
      this.relay(port, message, request.signal).catch(() => port.disconnect()),
    );
    port.postMessage({ type: 'awake', origin: this.origin });
  }

  protected onOpen() {
    try {
      this.port?.postMessage(this.presence);
    } catch {
      // The worker has just been ended, and the port reopens.
    }
  }

  protected receive(update) {
    if (update === 'report') return this.onOpen();
    this.isRetired = update === 'retire';
    this.server = this.isRetired ? undefined : update;
    if (this.isRetired) return this.disconnect();
    if (this.state && this.state !== this.states.at(-1)) this.states.push(this.state);
    if (!this.view?.hasPromptsToHandBack) this.placed = undefined;
    // A claim that fails is made again with the next update.
    this.takePrompts().catch(() => {});
  }

  private async takePrompts() {
    const { view } = this;
    if (!view?.hasPromptsToHandBack || view.journal || this.isTaking || !this.hasComposer) return;
    const ref = { server: this.server.key, sessionId: view.id };
    this.isTaking = true;
    try {
      const prompts = this.placed ?? (await this.send('claimPrompts', ref));
      if (this.isClosed || prompts.length === 0) return;
      if (!this.placed) this.composer.push(...prompts);
      this.placed = prompts;
      await this.send('confirmPrompts', { ...ref, prompts });
      this.placed = undefined;
    } finally {
      this.isTaking = false;
    }
  }

  private async relay(port, { url, ...options }, signal) {
    const response = await this.browser.network.fetch(url, { ...options, signal }, null, 'relay');
    const headers = ['content-type', 'content-length', 'date', 'retry-after']
      .map((name) => [name, response.headers.get(name)])
      .filter(([, value]) => value !== null);
    port.postMessage({ type: 'head', status: response.status, headers });
    const reader = response.body.getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      port.postMessage({ type: 'chunk', text: new TextDecoder().decode(part.value) });
    }
    port.postMessage({ type: 'end' });
  }
}
