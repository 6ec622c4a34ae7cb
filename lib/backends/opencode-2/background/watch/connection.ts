import { LiveFeed } from '@/lib/backends/kit/live-feed';
import { autoAcceptMs } from '@/lib/backends/kit/opencode/schema';
import { stopRoutes } from '@/lib/backends/kit/page-requests';
import { isPromptFor, promptIdAfter } from '@/lib/backends/kit/prompt-id';
import { second } from '@/lib/model/time';
import type { Connection, Host, Prompt } from '@/lib/watch/backend';
import { endPlan } from '../actions/background';
import { skipPlan } from '../actions/skip';
import { stopPlan } from '../actions/stop';
import { Client } from '../client';
import { parseEvent, type ServerEvent } from './events';
import { SnapshotBuilder } from './snapshot-builder';

/** The Stop button and Escape both send this one request. */
const stopRequests = stopRoutes({
  // An interrupt settles within a quarter of a second. The rest is for a busy machine.
  graceMs: 2 * second,
  stop: /^POST \/api\/session\/([^/]+)\/interrupt$/,
  prompt: /^(?!GET)\w+ \/api\/session\/([^/]+)\/(prompt|command|skill|shell|compact|inbox)/,
});

/** Follows one server by its event stream, and by requests alone while it has none. */
export class OpenCode2Connection implements Connection {
  private readonly client: Client;
  private readonly feed: LiveFeed<ServerEvent>;
  private readonly snapshots: SnapshotBuilder;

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
    this.feed = new LiveFeed(host, {
      path: '/api/event',
      heartbeatMs: 15 * second,
      parse: parseEvent,
      onEvent: (event) => this.onEvent(event),
      snapshots: (wanted) => this.snapshots.cached(wanted),
    });
    this.snapshots = new SnapshotBuilder(this.client, this.feed.coverage);
  }

  poll(wanted: string[]) {
    return this.feed.poll(() => this.snapshots.poll(wanted));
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

  private onEvent(event: ServerEvent) {
    this.snapshots.loader.onEvent(event);
    if (event.type === 'requests') this.feed.reportAfter(autoAcceptMs);
    return event.type === 'output' ? 'output' : 'change';
  }
}
