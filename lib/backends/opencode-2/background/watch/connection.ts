import { isPromptFor, promptIdAfter } from '@/lib/backends/kit/prompt-id';
import { autoAcceptMs } from '@/lib/backends/opencode/background/snapshot/runs';
import { StreamCoverage } from '@/lib/backends/opencode/background/watch/stream-coverage';
import { second } from '@/lib/model/time';
import type { Connection, Host, Prompt, StopRequests } from '@/lib/watch/backend';
import { EventStream } from '@/lib/watch/http/event-stream';
import { endPlan } from '../actions/background';
import { skipPlan } from '../actions/skip';
import { stopPlan } from '../actions/stop';
import { Client } from '../client';
import { parseEvent, type ServerEvent } from './events';
import { SnapshotBuilder } from './snapshot-builder';

const heartbeatMs = 15 * second;

const promptRoute = /^\/api\/session\/([^/]+)\/(prompt|command|skill|shell|compact|inbox)/;

/** The Stop button and Escape both send this one request. */
const stopRequests: StopRequests = {
  // An interrupt settles within a quarter of a second. The rest is for a busy machine.
  graceMs: 2 * second,
  match({ method, url }) {
    const sessionId = /^\/api\/session\/([^/]+)\/interrupt$/.exec(url.pathname)?.[1];
    return method === 'POST' && sessionId ? { sessionId } : undefined;
  },
  prompted: ({ method, url }) =>
    method === 'GET' ? undefined : promptRoute.exec(url.pathname)?.[1],
};

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCode2Connection implements Connection {
  private readonly client: Client;
  private readonly stream: EventStream<ServerEvent>;
  private readonly coverage: StreamCoverage;
  private readonly snapshots: SnapshotBuilder;
  /** What the core was last told of. Undefined during an outage, when only polls make requests. */
  private reported?: string[];

  readonly stopRequests = stopRequests;
  readonly sendsOnce = true;
  readonly plans: Connection['plans'] = {
    stop: (context) =>
      stopPlan(context, this.client, this.snapshots.cache, () =>
        this.isEditingQueue(context.request.sessionId),
      ),
    end: (context) => endPlan(context, this.client, this.snapshots.cache),
    skip: (context) => skipPlan(context, this.client, this.snapshots.cache),
  };

  constructor(private readonly host: Host) {
    this.client = new Client(host.http);
    this.stream = new EventStream(host, {
      path: '/api/event',
      silenceMs: 2 * heartbeatMs + 5 * second,
      reopenAfterMs: 5 * second,
      parse: parseEvent,
      onEvents: (events) => this.onEvents(events),
      onHeartbeat: () => this.coverage.onEvent({ type: 'server.heartbeat' }),
    });
    this.coverage = new StreamCoverage(this.stream, host.http, heartbeatMs);
    this.snapshots = new SnapshotBuilder(this.client, this.coverage);
  }

  async poll(wanted: string[]) {
    try {
      await this.stream.open();
      const sessions = await this.snapshots.poll(wanted);
      this.reported = sessions.map(({ id }) => id);
      return sessions;
    } catch (error) {
      this.reported = undefined;
      throw error;
    }
  }

  read(id: string) {
    return this.snapshots.read(id);
  }

  inspect(id: string) {
    return this.snapshots.read(id, { withOutput: true });
  }

  async prompt({ sessionId, text, key }: Prompt, signal: AbortSignal) {
    const tail = await this.client.tail(sessionId);
    // Sent again, it would wake a session that has since been stopped.
    if (tail.some(({ id }) => isPromptFor(key, id))) return 'duplicate';
    // Notices come at any time, so two browsers may see different ones.
    const last = tail.findLast(({ type }) => ['user', 'assistant', 'idle'].includes(type));
    const id = promptIdAfter(last?.id ?? sessionId.replace('ses', 'msg'), key);
    return (await this.client.prompt(sessionId, { id, text }, signal)) ? undefined : 'duplicate';
  }

  version() {
    return this.client.version();
  }

  private isEditingQueue(id: string) {
    return this.host
      .tabs()
      .some(({ sessionId, facts }) => sessionId === id && facts?.isEditingQueue);
  }

  private onEvents(events: ServerEvent[]) {
    for (const event of events) {
      this.coverage.onEvent(event);
      this.snapshots.loader.onEvent(event);
      if (event.type === 'requests') setTimeout(() => this.report('change'), autoAcceptMs);
      this.report(event.type === 'output' ? 'output' : 'change');
    }
  }

  private report(kind: 'change' | 'output') {
    this.host.update(async () => {
      if (!this.reported) return [];
      const sessions = await this.snapshots.cached(this.reported);
      if (this.reported) this.reported = sessions.map(({ id }) => id);
      // It takes a poll to tell a session's failure from the server's.
      return sessions.filter(({ failure }) => !failure);
    }, kind);
  }
}
