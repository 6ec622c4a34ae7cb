import { isPromptFor, promptIdAfter } from '@/lib/backends/kit/prompt-id';
import { ServerError } from '@/lib/model/failure';
import type { Session } from '@/lib/model/snapshot';
import { hour, minute, second } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Connection, Host, Prompt, StopRequests } from '@/lib/watch/backend';
import { EventStream } from '@/lib/watch/http/event-stream';
import { clearPlan, repairPlan } from '../actions/repair';
import { skipPlan } from '../actions/skip';
import type { PlanDeps } from '../actions/steps';
import { endPlan, stopPlan } from '../actions/stop';
import { Client } from '../client';
import { autoAcceptMs, windDownMs } from '../snapshot/runs';
import { isFreshStart, isMereOutput, parseEvent, type ServerEvent } from './events';
import { observeEvent } from './observations';
import { SnapshotBuilder } from './snapshot-builder';
import { StreamCoverage } from './stream-coverage';

// OpenCode has no list of what runs everywhere, and asking about a directory loads its plugins.
// So only the directories that were worked in lately are asked.
const lookBackMs = 24 * hour;
const mostDirectories = 10;

/** The Stop button, Escape, Ctrl+G and Enter in an empty composer all send this one request. */
const stopRequests: StopRequests = {
  // An abort closes its calls in about 0.3 s, most of it a fixed wait. The rest is for a busy machine.
  graceMs: 2 * second,
  match({ method, url }) {
    const sessionId = /^\/session\/([^/]+)\/abort$/.exec(url.pathname)?.[1];
    return method === 'POST' && sessionId ? { sessionId } : undefined;
  },
  prompted: ({ method, url }) =>
    method === 'POST' ? /^\/session\/([^/]+)\/(?!abort)/.exec(url.pathname)?.[1] : undefined,
};

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCodeConnection implements Connection {
  private readonly client: Client;
  private readonly stream: EventStream<ServerEvent>;
  private readonly coverage: StreamCoverage;
  private readonly snapshots: SnapshotBuilder;
  /** What the core was last told of. Undefined during an outage, when only polls make requests. */
  private reported?: string[];
  private discovery = { at: 0, isComplete: false };

  readonly stopRequests = stopRequests;
  readonly sendsOnce = true;
  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(context, this.planDeps),
    skip: (context) => skipPlan(context, this.planDeps),
    end: (context) => endPlan(context, this.planDeps),
    repair: (context) => repairPlan(context, this.planDeps),
    clear: (context) => clearPlan(context, this.planDeps),
  };

  constructor(private readonly host: Host) {
    this.client = new Client(host.http);
    this.stream = new EventStream(host, {
      path: '/global/event',
      silenceMs: 25 * second,
      reopenAfterMs: 5 * second,
      parse: parseEvent,
      onEvents: (events) => this.onEvents(events),
    });
    this.coverage = new StreamCoverage(this.stream, host.http);
    this.snapshots = new SnapshotBuilder(this.client, this.coverage);
  }

  async poll(wanted: string[]) {
    try {
      await this.stream.open();
      const since = this.coverage.isBlind ? Date.now() : 0;
      const sessions = await this.snapshots.poll(wanted, since);
      this.remember(sessions);
      void this.discover(since);
      return sessions;
    } catch (error) {
      this.reported = undefined;
      throw error;
    }
  }

  read(id: string) {
    return this.snapshots.read(id);
  }

  async prompt({ sessionId, text, key }: Prompt, signal: AbortSignal) {
    const { client } = this;
    const [session, tail] = await Promise.all([client.session(sessionId), client.tail(sessionId)]);
    if (tail.some(({ info }) => isPromptFor(key, info.id))) return 'duplicate';
    const last = tail.at(-1)?.info;
    if (!last) throw new ServerError({ cause: 'not-understood', status: 404 });
    const messageID = promptIdAfter(last.id, key);
    await client.promptLike(session, last.parentID ?? last.id, { messageID, text }, signal);
    return undefined;
  }

  version() {
    return this.client.version();
  }

  private get planDeps(): PlanDeps {
    return { client: this.client, runs: this.snapshots.runs };
  }

  private onEvents(events: ServerEvent[]) {
    const { cache, deduper, loader } = this.snapshots;
    for (const event of events) {
      const { type, properties } = event;
      this.coverage.onEvent(event);
      observeEvent(cache, event, Date.now());
      deduper.onEvent(event);
      if (isFreshStart(event)) {
        deduper.expireAll();
        this.discovery = { at: 0, isComplete: false };
      }
      if (type === 'message.removed' || type === 'message.part.removed') {
        loader.expire(properties.sessionID);
      }
      if (type === 'permission.asked') setTimeout(() => this.report(), autoAcceptMs);
      // The next poll or inspection is soon enough to show what a heartbeat proves.
      if (type !== 'server.heartbeat') this.report(isMereOutput(event) ? 'output' : 'change');
    }
  }

  private report(kind: 'change' | 'output' = 'change') {
    this.host.update(async () => {
      if (!this.reported) return [];
      const sessions = await this.snapshots.cached(this.reported);
      if (this.reported) this.remember(sessions);
      // It takes a poll to tell a session's failure from the server's.
      return sessions.filter(({ failure }) => !failure);
    }, kind);
  }

  private remember(sessions: Session[]) {
    this.reported = sessions.map(({ id }) => id);
    // No event marks the end of the time that an aborted call is given to close.
    if (this.snapshots.isWindingDown()) setTimeout(() => this.report(), windDownMs);
  }

  /** Finds runs that the stream can't have told of, in directories that no tab shows. */
  private async discover(since: number) {
    const { at, isComplete } = this.discovery;
    if ((isComplete && !this.coverage.isBlind) || Date.now() - at < minute) return;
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
      await this.snapshots.loader.statuses(directory, since).catch(onError);
    }
    this.report();
  }
}
