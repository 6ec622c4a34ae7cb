import { sessionAt } from '@/lib/backends/kit/page-requests';
import { optional, readEach } from '@/lib/backends/kit/polling';
import { Trackers } from '@/lib/backends/kit/trackers';
import type { Choice } from '@/lib/model/action';
import { earlyEndLifeMs } from '@/lib/model/early-end';
import { hasCause } from '@/lib/model/failure';
import { type Form, idleSession } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { Connection, Host, Prompt, StopRequests } from '@/lib/watch/backend';
import { temporaryId } from '../page-facts';
import { Client, pageSize, pathOf, type Row } from './client';
import { Memory } from './memory';
import { Pages } from './pages';
import { freePagePlan, repairPlan, stopPlan } from './plans';
import { Prompts } from './prompts';
import { Tracker, type TrackerDeps } from './tracker';

/** A chat that asks looks idle in the list, so a poll looks into this many that have changed. */
const mostLooks = 5;
/** The list of all chats may be long. A run that is found in it is then watched like any other. */
const fullListEveryMs = 2 * minute;

export class OpenWebUiConnection implements Connection {
  private readonly deps: TrackerDeps;
  private readonly trackers = new Trackers((id) => new Tracker(id, this.deps));
  private rows = new Map<string, Row>();
  private hasLiveReplies = false;
  private fullListAt = 0;

  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(context, this.deps, this.trackers.of(context.session.id)),
    repair: (context) => repairPlan(context, this.deps.client),
    'free-page': (context) => freePagePlan(context, this.deps.client),
  };

  readonly stopRequests: StopRequests = {
    // A stop takes up to 0.7 s. The rest is for a busy machine.
    graceMs: 3 * second,
    match: (request) => {
      const sessionId = sessionAt(/^POST \/api\/tasks\/chat\/([\w-]+)\/stop$/, request);
      if (!sessionId) return undefined;
      this.deps.memory.noteStop(this.trackers.get(sessionId)?.last?.running[0]?.id);
      return { sessionId };
    },
    prompted: (request) => {
      void request.finished.then(this.host.pollSoon);
      const sessionId = this.deps.prompts.note(request);
      return sessionId ? { sessionId } : undefined;
    },
  };

  constructor(private readonly host: Host) {
    const [client, memory] = [new Client(host.http), new Memory(host)];
    const pages = new Pages(host, memory);
    const prompts = new Prompts(client, memory, pages);
    this.deps = { client, memory, pages, prompts, http: host.http };
  }

  async poll(wanted: string[]) {
    const rows = await this.list().catch((error) => {
      if (hasCause(error, 'no-answer')) throw error;
      // It may have been restarted, which ends every task, and perhaps as another release.
      this.deps.memory.forgetStops();
      this.hasLiveReplies = false;
      throw error;
    });
    const ids = new Set([...wanted, ...this.worthReading(rows).map(({ id }) => id)]);
    this.rows = new Map(rows.map((row) => [row.id, row]));
    this.trackers.keepOnly(ids);
    const temporary = ids.delete(temporaryId) ? [idleSession(temporaryId, '/')] : [];
    const read = (id: string) => this.trackers.of(id).poll(this.rows.get(id));
    const sessions = await readEach(ids, read, { pathOf, outages: ['unreachable', 'signed-out'] });
    return [...temporary, ...sessions].filter(
      ({ id, actors }) =>
        wanted.includes(id) || this.rows.get(id)?.active || actors[0].phase === 'running',
    );
  }

  read(id: string) {
    return this.trackers.of(id).read();
  }

  prompt(prompt: Prompt, signal: AbortSignal) {
    return this.deps.prompts.send(prompt, signal);
  }

  models() {
    return this.deps.client.models();
  }

  answer({ id, askerId }: Form, choice: Choice, signal: AbortSignal) {
    const [replyId, call_id] = JSON.parse(id);
    const action = choice === 'allow' ? 'approve' : 'reject';
    return this.deps.client.resolve(askerId, replyId, { call_id, action }, signal);
  }

  version() {
    return this.deps.client.version();
  }

  /** The latest chats, and now and then any older one that runs. */
  private async list() {
    const { client } = this.deps;
    if (!this.hasLiveReplies) await client.requireLiveReplies();
    this.hasLiveReplies = true;
    const latest = await client.list();
    if (latest.length < pageSize || Date.now() - this.fullListAt < fullListEveryMs) return latest;
    this.fullListAt = Date.now();
    const all = await client.list('all').catch(optional('all chats'));
    return [...latest, ...(all ?? []).filter(({ active }) => active)];
  }

  private worthReading(rows: Row[]) {
    const { rows: before, host } = this;
    const isRecent = (row: Row) =>
      Date.now() - host.http.localTime(row.updated_at) < earlyEndLifeMs;
    const changed = rows
      .filter((row) => isRecent(row) && row.updated_at !== before.get(row.id)?.updated_at)
      .sort((a, b) => b.updated_at - a.updated_at);
    return [...rows.filter(({ active }) => active), ...changed.slice(0, mostLooks)];
  }
}
