import { RequestCache } from '@/lib/backends/kit/request-cache';
import { localTimeOf } from '@/lib/backends/kit/times';
import { Trackers } from '@/lib/backends/kit/trackers';
import type { Client } from '../client';
import { isEdit, type ServerEvent } from './events';
import { Tracker } from './tracker';
import { callId } from './turns';

/** A copy of the parts of the server's state that are watched. */
export class Cache {
  readonly requests = new RequestCache<ServerEvent>((event) => this.apply(event));
  readonly sessions: Trackers<Tracker> = new Trackers((id) => new Tracker(id, this));
  /** The sessions that run, with their statuses. */
  active = new Map<string, string>();
  readonly activeList = this.requests.resource(
    () => this.client.active(),
    (statuses) => {
      const before = this.active;
      this.active = new Map(Object.entries(statuses).map(([id, { type }]) => [id, type]));
      for (const id of [...before.keys(), ...this.active.keys()]) {
        if (before.has(id) !== this.active.has(id)) this.sessions.of(id).expire();
      }
    },
  );
  /** These two are by directory. */
  readonly mcpServers = new Map<string, string[]>();
  readonly mcpLists = new Trackers((directory) =>
    this.requests.resource(
      () => this.client.mcpServers(directory),
      (servers) => this.mcpServers.set(directory, Object.keys(servers)),
    ),
  );

  constructor(
    readonly client: Client,
    readonly local = localTimeOf(client.http),
  ) {}

  get running() {
    return [...this.active.keys()].map((id) => this.sessions.of(id));
  }

  /** Takes an event in, and marks what it has outdated. */
  onEvent(event: ServerEvent) {
    this.requests.onEvent(event);
    if (event.type === 'server.connected') {
      for (const { transcript } of this.sessions.values()) transcript.isFollowed = false;
      return this.requests.expireAll();
    }
    if (event.type === 'mcp') return this.mcpLists.clear();

    const { type } = event;
    const session = this.sessions.of(event.sessionID);
    if (type === 'started' || type === 'ended') session.expire();
    if (type === 'info' || type === 'requests') session.resources[type].expire();
    if (type === 'prompt') session.prompt = event.text;
    if (type === 'info' || type === 'prompt') return;

    session.progressAt = Date.now();
    if (type === 'ended' || type === 'session.step.started') {
      session.reports.clear();
      session.outputs.clear();
    }
    if (type === 'session.tool.progress') {
      const id = callId(event.assistantMessageID, event.id);
      session.reports.set(id, { ...session.reports.get(id), ...event.metadata });
    }
    if (type === 'text') session.transcript.reader.addText(event.assistantMessageID, event.delta);
    if (type === 'requests' && !session.requests?.length) session.askedAt = Date.now();
  }

  private apply(event: ServerEvent) {
    if (!('sessionID' in event)) return;
    const { id, transcript, resources, prompt } = this.sessions.of(event.sessionID);
    if (event.type === 'ended') this.active.delete(id);
    if (event.type === 'started') {
      this.active.set(id, 'running');
      transcript.start(event.created ?? 0, prompt);
    }
    if (isEdit(event) && !transcript.apply(event)) resources.tail.expire();
  }
}
