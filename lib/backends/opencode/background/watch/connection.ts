import { LiveFeed } from '@/lib/backends/kit/live-feed';
import { autoAcceptMs } from '@/lib/backends/kit/opencode/schema';
import { stopRoutes } from '@/lib/backends/kit/page-requests';
import { isPromptFor, promptIdAfter } from '@/lib/backends/kit/prompt-id';
import type { Choice } from '@/lib/model/action';
import { ServerError } from '@/lib/model/failure';
import type { Form } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { PlanContext } from '@/lib/watch/actions/plan';
import type { Connection, Host, Prompt } from '@/lib/watch/backend';
import { clearPlan, repairPlan } from '../actions/repair';
import { skipPlan } from '../actions/skip';
import { endPlan, stopPlan } from '../actions/stop';
import { Client } from '../client';
import { Cache } from './cache';
import { isFreshStart, isMereOutput, parseEvent, type ServerEvent } from './events';
import { RunIds } from './run-ids';
import { SnapshotBuilder } from './snapshot-builder';
import { windDownMs } from './tracker';

// OpenCode has no list of what runs everywhere, and asking about a directory loads its plugins.
// So only the directories that were worked in lately are asked.
const lookBackMs = 24 * hour;
const mostDirectories = 10;

/** The Stop button, Escape, Ctrl+G and Enter in an empty composer all send this one request. */
const stopRequests = stopRoutes({
  // An abort closes its calls in about 0.3 s, most of it a fixed wait. The rest is for a busy machine.
  graceMs: 2 * second,
  stop: /^POST \/session\/([^/]+)\/abort$/,
  prompt: /^POST \/session\/([^/]+)\/(?!abort)/,
});

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCodeConnection implements Connection {
  private readonly client: Client;
  private readonly cache: Cache;
  private readonly feed: LiveFeed<ServerEvent>;
  private readonly snapshots: SnapshotBuilder;
  private discovery = { at: 0, isComplete: false };

  readonly stopRequests = stopRequests;
  readonly sendsOnce = true;
  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(context, this.sessionOf(context)),
    skip: (context) => skipPlan(context, this.sessionOf(context)),
    end: (context) => endPlan(context, this.sessionOf(context)),
    repair: (context) => repairPlan(context, this.sessionOf(context)),
    clear: (context) => clearPlan(context, this.sessionOf(context)),
  };

  constructor(host: Host) {
    this.client = new Client(host.http);
    this.cache = new Cache(this.client, new RunIds(host));
    this.feed = new LiveFeed(host, {
      path: '/global/event',
      heartbeatMs: 10 * second,
      parse: parseEvent,
      onEvent: (event) => this.onEvent(event),
      snapshots: async (wanted) => {
        const { sessions } = await this.snapshots.build(wanted);
        this.awaitWindDown();
        return sessions;
      },
    });
    this.snapshots = new SnapshotBuilder(this.cache, this.feed.coverage);
  }

  poll(wanted: string[]) {
    return this.feed.poll(async () => {
      const since = this.feed.coverage.isBlind ? Date.now() : 0;
      const sessions = await this.snapshots.poll(wanted, since);
      this.awaitWindDown();
      void this.discover(since);
      return sessions;
    });
  }

  read(id: string) {
    return this.snapshots.read(id);
  }

  async prompt({ sessionId, text, key, model }: Prompt, signal: AbortSignal) {
    const { client } = this;
    const [session, tail] = await Promise.all([client.session(sessionId), client.tail(sessionId)]);
    if (tail.some(({ info }) => isPromptFor(key, info.id))) return 'duplicate';
    const last = tail.at(-1)?.info;
    if (!last) throw new ServerError({ cause: 'not-understood', status: 404 });
    const messageID = promptIdAfter(last.id, key);
    await client.promptLike(session, last.parentID ?? last.id, { messageID, text, model }, signal);
    return undefined;
  }

  async models(sessionId: string) {
    return this.client.models((await this.client.session(sessionId)).directory);
  }

  async answer(form: Form, choice: Choice, signal: AbortSignal) {
    const { directory } = await this.client.session(form.askerId);
    await this.client.answer(directory, form, choice, signal);
  }

  version() {
    return this.client.version();
  }

  /** A plan's reads keep it fresh. It may be empty until one has succeeded. */
  private sessionOf({ request }: PlanContext) {
    return this.cache.sessions.of(request.sessionId);
  }

  private onEvent(event: ServerEvent) {
    const { type } = event;
    this.cache.onEvent(event);
    if (isFreshStart(event)) {
      this.cache.requests.expireAll();
      this.discovery = { at: 0, isComplete: false };
    }
    if (type === 'permission.asked') this.feed.reportAfter(autoAcceptMs);
    // The next poll or inspection is soon enough to show what a heartbeat proves.
    if (type === 'server.heartbeat') return undefined;
    return isMereOutput(event) ? 'output' : 'change';
  }

  /** No event marks the end of the time that an aborted call is given to close. */
  private awaitWindDown() {
    const sessions = [...this.cache.sessions.values()];
    if (sessions.some((it) => it.isRunning && !it.status)) this.feed.reportAfter(windDownMs);
  }

  /** Finds runs that the stream can't have told of, in directories that no tab shows. */
  private async discover(since: number) {
    const { at, isComplete } = this.discovery;
    if ((isComplete && !this.feed.coverage.isBlind) || Date.now() - at < minute) return;
    const discovery = { at: Date.now(), isComplete: true };
    this.discovery = discovery;
    const onError = (error: unknown) => {
      logFailure('discovery', error);
      discovery.isComplete = false;
      return [];
    };
    const recent = await this.client.recentDirectories(lookBackMs).catch(onError);
    // One at a time, so that directories that hang can't take the connections that a stop needs.
    for (const directory of recent.slice(0, mostDirectories)) {
      await this.cache.directories.of(directory).statuses.load(since).catch(onError);
    }
    this.feed.report();
  }
}
