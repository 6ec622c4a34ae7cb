import { LiveFeed } from '@/lib/backends/kit/live-feed';
import { autoAcceptMs } from '@/lib/backends/kit/opencode/schema';
import { stopRoutes } from '@/lib/backends/kit/page-requests';
import { mapFew } from '@/lib/backends/kit/polling';
import { isPromptFor, promptIdAfter } from '@/lib/backends/kit/prompt-id';
import type { Choice } from '@/lib/model/action';
import { type Form, missingSession, unreadableSession } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { Connection, Host, Prompt } from '@/lib/watch/backend';
import { endPlan } from '../actions/background';
import { skipPlan } from '../actions/skip';
import { stopPlan } from '../actions/stop';
import { Client } from '../client';
import { sessionOf } from '../snapshot/session';
import { Cache } from './cache';
import { parseEvent, type ServerEvent } from './events';
import { loadSession } from './loader';
import { readOutputs, youngShellMs } from './shell-output';
import type { Tracker } from './tracker';

/** The Stop button and Escape both send this one request. */
const stopRequests = stopRoutes({
  // An interrupt settles within a quarter of a second. The rest is for a busy machine.
  graceMs: 2 * second,
  stop: /^POST \/api\/session\/([^/]+)\/interrupt$/,
  prompt: /^(?!GET)\w+ \/api\/session\/([^/]+)\/(prompt|command|skill|shell|compact|inbox)/,
});

/** How many sessions are read at once. Each takes up to three of the six connections. */
const atOnce = 2;

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCode2Connection implements Connection {
  private readonly cache: Cache;
  private readonly feed: LiveFeed<ServerEvent>;
  private reads = 0;

  readonly stopRequests = stopRequests;
  readonly sendsOnce = true;
  readonly plans: Connection['plans'] = {
    stop: (context) =>
      stopPlan(context, this.cache, () => this.isEditingQueue(context.request.sessionId)),
    end: (context) => endPlan(context, this.cache),
    skip: (context) => skipPlan(context, this.cache),
  };

  constructor(private readonly host: Host) {
    this.cache = new Cache(new Client(host.http));
    this.feed = new LiveFeed(host, {
      path: '/api/event',
      heartbeatMs: 15 * second,
      parse: parseEvent,
      onEvent: (event) => this.onEvent(event),
      snapshots: (wanted) => this.snapshots(wanted),
    });
  }

  poll(wanted: string[]) {
    const { cache, feed } = this;
    return feed.poll(async () => {
      const now = Date.now();
      cache.requests.expireFailed();
      await cache.activeList.load(now);
      await mapFew(this.withRunning(wanted), atOnce, async (session) => {
        const mayHaveChanged = feed.coverage.isBlind && (session.isRunning || session.isCutOff);
        await loadSession(session, mayHaveChanged ? now : 0);
        await readOutputs(session, youngShellMs);
      });
      const sessions = await this.snapshots(wanted);
      // One run after another may bring nothing, so a session is kept through a short rest.
      const isActive = (it: Tracker) => it.isRunning || now - (it.progressAt ?? 0) < minute;
      if (this.reads === 0) cache.sessions.keepOnly(wanted, isActive);
      return sessions;
    });
  }

  async read(id: string, { withOutput = false } = {}) {
    const { cache } = this;
    const now = Date.now();
    this.reads++;
    try {
      cache.requests.expireFailed();
      await cache.activeList.load(now);
      // Only its own record says whose subagent a session is.
      const strangers = cache.running.filter((it) => !it.info && it.id !== id);
      await mapFew(strangers, atOnce, (it) => it.resources.info.load().catch(() => {}));
      const session = cache.sessions.of(id);
      async function loadFamily(member: Tracker, above: Tracker[]) {
        await loadSession(member, now);
        if (withOutput) await readOutputs(member);
        const children = member.children.filter((child) => !above.includes(child));
        await mapFew(children, atOnce, (child) => loadFamily(child, [...above, member]));
      }
      await loadFamily(session, []);
      if (session.error) throw session.error;
      return session.info
        ? sessionOf(session, this.feed.coverage)
        : missingSession(id, session.path);
    } finally {
      this.reads--;
    }
  }

  /** While the stream has followed a run, two requests at once show whether it is still that run. */
  async glance(id: string, since: number) {
    const { cache, feed } = this;
    const session = cache.sessions.of(id);
    const loneRun = () =>
      session.isRunning && session.children.length === 0 && !feed.coverage.isBlind
        ? session.info?.time.busy
        : undefined;
    const known = loneRun();
    if (known === undefined) return this.read(id);
    await this.readAhead(id, since);
    await loadSession(session);
    return loneRun() === known && !session.error
      ? sessionOf(session, feed.coverage)
      : this.read(id);
  }

  readAhead(id: string, since = Date.now()) {
    const { activeList, sessions } = this.cache;
    return Promise.all([activeList.load(since), sessions.of(id).resources.info.load(since)]);
  }

  inspect(id: string) {
    return this.read(id, { withOutput: true });
  }

  async prompt({ sessionId, text, key, model }: Prompt, signal: AbortSignal) {
    const tail = await this.cache.client.tail(sessionId);
    // Sent again, it would wake a session that has since been stopped.
    if (tail.some(({ id }) => isPromptFor(key, id))) return 'duplicate';
    // Notices come at any time, so two browsers may see different ones.
    const last = tail.findLast(({ type }) => ['user', 'assistant', 'idle'].includes(type));
    const id = promptIdAfter(last?.id ?? sessionId.replace('ses', 'msg'), key);
    if (model) await this.cache.client.setModel(sessionId, model, signal);
    return (await this.cache.client.prompt(sessionId, { id, text }, signal))
      ? undefined
      : 'duplicate';
  }

  async models(sessionId: string) {
    const { client } = this.cache;
    return client.models((await client.session(sessionId)).location?.directory ?? '');
  }

  answer({ id, askerId }: Form, choice: Choice, signal: AbortSignal) {
    const { client, sessions } = this.cache;
    if (typeof choice === 'string') {
      return client.decide(askerId, id, choice === 'allow' ? 'once' : 'reject', signal);
    }
    const form = sessions.get(askerId)?.requests?.find((request) => request.id === id);
    const [{ key = '', options = [] } = {}] = form && 'fields' in form ? form.fields : [];
    return client.fillIn(askerId, id, { [key]: options[choice]?.value ?? '' }, signal);
  }

  version() {
    return this.cache.client.version();
  }

  /** The `wanted` sessions and the running ones. Requests only what events have outdated. */
  private async snapshots(wanted: string[]) {
    await this.cache.activeList.load();
    const all = this.withRunning(wanted);
    await mapFew(all, atOnce, (session) => loadSession(session));
    // A subagent is part of its parent's snapshot.
    const isTop = ({ id, info, isRunning }: Tracker) =>
      wanted.includes(id) || (isRunning && !all.some((parent) => parent.id === info?.parentID));
    return all.filter(isTop).flatMap((session) => {
      if (session.error) return unreadableSession(session.id, session.path, session.error);
      return session.info ? sessionOf(session, this.feed.coverage) : [];
    });
  }

  private withRunning(wanted: string[]) {
    return [...new Set([...wanted.map((id) => this.cache.sessions.of(id)), ...this.cache.running])];
  }

  private isEditingQueue(id: string) {
    return this.host
      .tabs()
      .some(({ sessionId, facts }) => sessionId === id && facts?.isEditingQueue);
  }

  private onEvent(event: ServerEvent) {
    this.cache.onEvent(event);
    if (event.type === 'requests') this.feed.reportAfter(autoAcceptMs);
    if (event.type === 'prompt') return undefined;
    return event.type === 'output' || event.type === 'text' ? 'output' : 'change';
  }
}
