import type { PlanContext } from '@/lib/background/actions/plan';
import type { Connection, Host } from '@/lib/background/backend';
import { msg } from '@/lib/model/message';
import type { Actor, Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { PiWebDetails } from '../details';
import { Client } from './client';
import { CompanionClient } from './companion';
import { repairPlan, skipPlan } from './plans';
import { Runs } from './runs';
import { SessionIndex } from './session-index';
import { stopPlan } from './stop-plan';
import { stopRequests } from './stop-requests';
import { readTranscript, type Transcript } from './transcript';

export class PiWebConnection implements Connection {
  readonly companion: CompanionClient;
  private readonly client: Client;
  private readonly index: SessionIndex;
  private readonly runs: Runs;
  /** The ends of idle sessions, each read once. Undefined for one that doesn't exist. */
  private readonly idle = new Map<string, Transcript | undefined>();
  private shown: string[] = [];
  private listVersion: unknown;
  private newestAsk = 0;
  private freshAt = 0;
  private isReading = false;

  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(this.scene(context)),
    skip: (context) => skipPlan(this.scene(context)),
    repair: (context) => repairPlan(this.scene(context)),
  };

  readonly stopRequests = stopRequests;

  constructor(host: Host) {
    this.client = new Client(host.http);
    this.companion = new CompanionClient(this.client);
    this.index = new SessionIndex(this.client);
    this.runs = new Runs(
      this.client,
      host,
      () => this.isReading || host.update(() => this.running(), 'change'),
    );
  }

  async poll(wanted: string[], shown = wanted) {
    this.shown = shown;
    this.isReading = true;
    try {
      await this.readRunning();
      await this.runs.syncStreams(wanted);
      for (const id of this.idle.keys()) if (!wanted.includes(id)) this.idle.delete(id);
      for (const id of wanted) if (!this.idle.has(id)) await this.readIdle(id);

      const running = this.runs.ids();
      const atRest = wanted.filter((id) => this.idle.get(id));
      await this.index.cover([...running, ...atRest], this.listVersion, running.length > 0);
      const needy = running[0] ?? atRest.find((id) => this.idle.get(id)?.openCalls.length);
      if (needy) await this.companion.refreshInstalled(this.index.cwd(needy));
      return [...this.running(), ...atRest.map((id) => this.session(id))];
    } finally {
      this.isReading = false;
    }
  }

  async read(id: string) {
    // A stop's first reading holds up its abort, so it asks for everything at once. Later ones
    // expect the run to be over, and leave the server to the page.
    const expected = Date.now() - this.freshAt > second ? this.runs.get(id) : undefined;
    this.freshAt = Date.now();
    await Promise.all([this.readRunning(), expected && this.runs.reread(id)]);
    const run = this.runs.get(id);
    if (!run) await this.readIdle(id);
    else if (run !== expected) await this.runs.reread(id);
    return this.session(id);
  }

  version() {
    return this.client.version();
  }

  private scene(context: PlanContext) {
    const { client, runs, companion } = this;
    const { sessionId } = context.request;
    return {
      ...context,
      run: runs.get(sessionId),
      runs,
      cwd: this.index.cwd(sessionId),
      client,
      companion,
    };
  }

  private async readRunning() {
    const askedAt = performance.now();
    const { runningSessionIds, sessionListVersion } = await this.client.running();
    // A ladder's reading can overtake a regular one.
    if (askedAt < this.newestAsk) return;
    this.newestAsk = askedAt;
    this.runs.keepOnly(runningSessionIds);
    for (const [id, transcript] of this.idle) {
      const isInDoubt =
        sessionListVersion !== this.listVersion && transcript?.openCalls.length !== 0;
      if (isInDoubt || runningSessionIds.includes(id)) this.idle.delete(id);
    }
    this.listVersion = sessionListVersion;
  }

  private async readIdle(id: string) {
    if (this.runs.get(id)) return;
    const transcript = await readTranscript(this.client, id, false);
    // An open call may also mean that a run began a moment ago.
    if (transcript?.openCalls.length) await this.readRunning();
    if (!this.runs.get(id)) this.idle.set(id, transcript);
  }

  /** A subagent is part of the session that waits on it, unless a tab shows it. */
  private running() {
    const ids = this.runs.ids();
    const children = ids.flatMap((id) =>
      this.runs
        .get(id)
        ?.calls()
        .map(({ childId }) => childId),
    );
    const own = ids.filter((id) => this.shown.includes(id) || !children.includes(id));
    return own.map((id) => this.session(id));
  }

  private session(id: string): Session<PiWebDetails> {
    const calls = this.runs.get(id)?.calls() ?? this.idle.get(id)?.openCalls ?? [];
    const positions = Object.fromEntries(calls.map((call) => [call.id, call.position]));
    return {
      id,
      title: this.index.title(id),
      path: pathOf(id),
      actors: [this.runningActor(id, []) ?? this.idleActor(id)],
      details: { rowTitle: this.index.uniqueRowTitle(id), positions },
    };
  }

  private runningActor(id: string, ancestors: string[]): Actor | undefined {
    const run = this.runs.get(id);
    if (!run || ancestors.includes(id)) return undefined;
    const calls = run.calls().map(({ childId, ...call }) => {
      const child = childId ? this.runningActor(childId, [...ancestors, id]) : undefined;
      return { ...call, child, skip: child || this.companion.isInstalled ? {} : undefined };
    });
    const { question, ...described } = run.describe();
    const path = ancestors.length > 0 ? pathOf(id) : undefined;
    return { ...described, id, calls, question: question && { ...question, path } };
  }

  private idleActor(id: string): Actor {
    const { openCalls: calls = [], runId } = this.idle.get(id) ?? {};
    if (calls.length === 0) return { id, runId, phase: 'idle', calls, progress: {} };
    const repair = {
      action: 'repair' as const,
      label: msg('action_repair'),
      warning: msg('pi_repair_warning'),
    };
    const remedy = this.companion.isInstalled
      ? { offers: [repair] }
      : { notes: [msg('pi_no_repair')] };
    return { id, runId, phase: 'interrupted', calls, progress: {}, ...remedy };
  }
}

const pathOf = (id: string) => `/?session=${encodeURIComponent(id)}`;
