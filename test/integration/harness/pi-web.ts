import { version } from '@/companion/protocol';
import { Session } from './agent.ts';
import { respond } from './network.ts';

const heartbeatMs = 30_000;
const cwd = '/home/user/project';
const companionPath = '/home/user/.pi/agent/extensions/unstick.ts';
const notFound = Symbol('not found');

/** pi-web 0.9.3's HTTP API, and the companion's command if it is installed, but not its feed. */
export class PiWeb {
  readonly sessions = new Map();
  /** By prompt. One with no script gets a short reply. */
  readonly scripts = new Map();
  hasCompanion = false;
  /** How far the server's clock is ahead. */
  clockOffMs = 0;
  listVersion = 0;
  private readonly plugins = new Set();

  constructor(
    private readonly network,
    readonly origin,
  ) {
    this.start();
  }

  now() {
    return Date.now() + this.clockOffMs;
  }

  /** Starts a session. Its prompt is its title. */
  run(prompt, ...script) {
    const session = this.createSession();
    session.prompt(prompt, ...script);
    return session;
  }

  /** The commands that Unstick sent: `abort`, `/unstick settle …` and so on. */
  commands(session?) {
    return this.network.requests
      .filter(({ url, json, from }) => url.origin === this.origin && json?.type && from !== 'page')
      .filter(({ path, json }) => !session || `${path} ${json.message}`.includes(session.id))
      .map(({ json }) => (json.type === 'prompt' ? json.message : json.type));
  }

  get isUp() {
    return this.network.servers.has(this.origin);
  }

  start() {
    this.network.servers.set(this.origin, (request, reply) => this.serve(request, reply));
  }

  /** Runs die where they stand, with their calls open. */
  kill() {
    this.network.servers.delete(this.origin);
    for (const session of this.sessions.values()) {
      session.unload();
      session.run?.end('restart');
    }
  }

  createSession(id = `${String(this.sessions.size + 1).padStart(8, '0')}-30141-session`) {
    const session = new Session(this, id);
    session.hasSetup = this.plugins.size > 0;
    this.sessions.set(id, session);
    return session;
  }

  private async serve(request, reply) {
    const headers = { date: new Date(this.now()).toUTCString() };
    const streamed = this.sessions.get(/^\/api\/agent\/(.+)\/events$/.exec(request.path)?.[1]);
    if (streamed) return this.stream(streamed, reply, headers);
    const body = await this.route(request);
    if (body === notFound) respond(reply, 404, { error: 'Session not found' }, headers);
    else respond(reply, 200, body, headers);
  }

  private route(request) {
    const { path, method, json, url } = request;
    const all = () => [...this.sessions.values()];
    switch (path.startsWith('/api/files/') ? 'upload' : `${method} ${path}`) {
      case 'GET /api/agent/running': {
        const runningSessionIds = all().flatMap(({ id, run }) => (run ? id : []));
        return { runningSessionIds, sessionListVersion: this.listVersion };
      }
      case 'GET /api/sessions':
        return { sessions: all().flatMap((session) => this.summary(session) ?? []) };
      case 'GET /api/app-update':
        return { currentVersion: '0.9.3' };
      case 'POST /api/default-cwd':
      case 'POST /api/cwd/validate':
        return { success: true, cwd: json.cwd ?? '/home/user/pi-cwd' };
      case 'upload':
        return { uploaded: ['unstick-setup.ts'], skipped: [], errors: [] };
      case 'POST /api/plugins':
        this.plugins[json.action === 'install' ? 'add' : 'delete'](json.source);
        return this.pluginList();
      case 'GET /api/plugins':
        return this.pluginList();
      case 'POST /api/agent/new': {
        const session = this.createSession();
        return this.command(session, request).then((it) => ({ ...it, sessionId: session.id }));
      }
    }
    const [, area, id, part] = /^\/api\/(agent|sessions)\/([^/]+)(?:\/(\w+))?$/.exec(path) ?? [];
    const session = this.sessions.get(id);
    if (method === 'GET' && (area === 'agent' || part === 'state')) return this.state(session);
    if (!session) return notFound;
    if (area === 'agent') return this.command(session, request);
    const context = this.context(session, url.searchParams);
    const info = { ...this.summary(session), modified: new Date(session.writtenAt ?? 0) };
    return part ? { context } : { sessionId: id, info, context };
  }

  private summary({ id, runs, messages }) {
    if (runs.length === 0) return undefined;
    const modified = new Date(messages.at(-1).timestamp).toISOString();
    return { id, cwd, firstMessage: runs[0].prompt, modified, messageCount: messages.length };
  }

  private pluginList() {
    return {
      packages: [...this.plugins].map((source) => ({ source, scope: 'global' })),
      standaloneExtensions: this.hasCompanion ? [{ path: companionPath, enabled: true }] : [],
    };
  }

  private state(session) {
    if (!session?.isLoaded) return { running: false };
    const { id, isRunning, queue } = session;
    const state = {
      sessionId: id,
      isStreaming: isRunning,
      isPromptRunning: isRunning,
      isBashRunning: false,
      isCompacting: false,
      pendingMessageCount: queue.length,
      queuedMessages: { steering: [], followUp: [...queue] },
      extensionStatuses: [],
      extensionWidgets: [],
    };
    return { running: true, state };
  }

  private context({ messages }, query) {
    const end = query.has('before') ? Number(query.get('before').slice(1)) : messages.length;
    const start = Math.max(0, end - Number(query.get('tail') ?? 50));
    const page = messages.slice(start, end);
    const entryIds = page.map((_, at) => `e${start + at}`);
    return { messages: page, entryIds, oldestEntryId: entryIds[0] ?? null, hasMore: start > 0 };
  }

  private async command(session, request) {
    session.load();
    return { success: true, data: (await this.obey(session, request)) ?? null };
  }

  private obey(session, request) {
    const { type, message } = request.json;
    const names = [session.hasCompanion && 'unstick', session.hasSetup && 'unstick-setup'];
    const description = `Unstick companion v${version}`;
    switch (type) {
      case 'abort':
        return session.abort(request);
      case 'clear_queue':
        return { steering: [], followUp: session.clearQueue(request) };
      case 'get_state':
        return this.state(session).state;
      case 'get_commands':
        return { commands: names.filter(Boolean).map((name) => ({ name, description })) };
      case 'reload':
        session.hasCompanion = this.hasCompanion;
        return undefined;
      case 'follow_up':
      case 'prompt': {
        const [name, verb, ...ids] = message.split(' ');
        if (!names.includes(name.slice(1))) return session.prompt(message);
        if (verb === 'install' || verb === 'remove') this.hasCompanion = verb === 'install';
        if (verb === 'settle') for (const id of ids) this.sessions.get(id)?.settle(request);
      }
    }
  }

  private stream(session, reply, headers) {
    const send = (event) =>
      event ? reply.write(`data: ${JSON.stringify(event)}\n\n`) : reply.end();
    session.load();
    reply.head(200, { ...headers, 'content-type': 'text/event-stream' });
    reply.write(':\n\n');
    for (const event of session.replay()) send(event);
    session.streams.add(send);
    const heartbeat = setInterval(() => reply.write(':\n\n'), heartbeatMs);
    reply.onClose(() => {
      clearInterval(heartbeat);
      session.streams.delete(send);
    });
  }
}
