import { earlyEndLifeMs } from '@/lib/model/early-end';
import { hasCause } from '@/lib/model/failure';
import { type Session, unreadableSession } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { Connection, Host, Prompt, StopRequests } from '@/lib/watch/backend';
import { Client, pathOf, type Row } from './client';
import { freePagePlan, repairPlan, stopPlan } from './plans';
import { Prompts } from './prompts';
import { Tracker } from './tracker';

/** A chat that asks looks idle in the list, so a poll looks into this many that have changed. */
const mostLooks = 5;

export class OpenWebUiConnection implements Connection {
  private readonly client: Client;
  private readonly prompts: Prompts;
  private readonly trackers = new Map<string, Tracker>();
  private rows?: Map<string, Row>;

  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(context, this.client, this.tracker(context.session.id)),
    repair: (context) => repairPlan(context, this.client),
    'free-page': (context) => freePagePlan(context, this.client),
  };

  readonly stopRequests: StopRequests = {
    paths: ['/api/tasks/chat/*/stop', '/api/chat/completions', '/api/v1/chats/*/resolve'],
    // A stop takes up to 0.7 s. The rest is for a busy machine.
    graceMs: 3 * second,
    match: ({ method, url }) => {
      const sessionId = /^\/api\/tasks\/chat\/([\w-]+)\/stop$/.exec(url.pathname)?.[1];
      const tracker = this.trackers.get(sessionId ?? '');
      if (method !== 'POST' || !sessionId) return undefined;
      if (tracker) tracker.stoppedRunId = tracker.last?.actors[0].runId;
      return { sessionId };
    },
    prompted: (request) => {
      void request.finished.then(this.host.pollSoon);
      return this.prompts.note(request);
    },
  };

  constructor(private readonly host: Host) {
    this.client = new Client(host.http);
    this.prompts = new Prompts(this.client, host);
  }

  async poll(wanted: string[]) {
    const rows = await this.client.list().catch((error) => {
      // No task outlives a restart.
      for (const tracker of this.trackers.values()) tracker.stoppedRunId = undefined;
      throw error;
    });
    const ids = new Set([...wanted, ...this.worthReading(rows).map(({ id }) => id)]);
    this.rows = new Map(rows.map((row) => [row.id, row]));
    for (const id of this.trackers.keys()) if (!ids.has(id)) this.trackers.delete(id);

    const sessions: Session[] = [];
    // In turn, to leave connections for a stop.
    for (const id of ids) {
      const session = await this.tracker(id)
        .poll(this.rows.get(id))
        .catch((error) => {
          if (hasCause(error, 'unreachable', 'signed-out')) throw error;
          return unreadableSession(id, pathOf(id), error);
        });
      const isBusy = this.rows.get(id)?.active || session.actors[0].phase === 'running';
      if (isBusy || wanted.includes(id)) sessions.push(session);
    }
    return sessions;
  }

  read(id: string) {
    return this.tracker(id).read();
  }

  prompt(prompt: Prompt, signal: AbortSignal) {
    return this.prompts.send(prompt, signal);
  }

  version() {
    return this.client.version();
  }

  private worthReading(rows: Row[]) {
    const { rows: before, host } = this;
    const isRecent = (row: Row) =>
      Date.now() - host.http.localTime(row.updated_at) < earlyEndLifeMs;
    const changed = rows
      .filter((row) => isRecent(row) && row.updated_at !== before?.get(row.id)?.updated_at)
      .sort((a, b) => b.updated_at - a.updated_at);
    return [...rows.filter(({ active }) => active), ...changed.slice(0, mostLooks)];
  }

  private tracker(id: string) {
    const tracker = this.trackers.get(id) ?? new Tracker(id, this.client, this.host.http);
    this.trackers.set(id, tracker);
    return tracker;
  }
}
