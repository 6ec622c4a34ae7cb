import type { Actor, Session } from '../../session/snapshot';
import type { Order } from '../../stop/plan';
import { text } from '../../text';
import { second } from '../../time';
import type { Aids, Connection, Host } from '../types';
import { Client } from './client';
import { Companion } from './companion';
import { Directory } from './directory';
import { planFor } from './plans';
import { Runs } from './runs';
import { readTranscript, type Transcript } from './transcript';

export interface PiWebDetails {
  rowTitle?: string;
  /** By call id: which of its tool's cards in the last message is the call's. */
  positions: Record<string, number | undefined>;
}

export class PiWebConnection implements Connection {
  readonly addOn: Companion;
  private readonly client: Client;
  private readonly directory: Directory;
  private readonly runs: Runs;
  /** The ends of idle sessions, each read once. Undefined for one that doesn't exist. */
  private readonly resting = new Map<string, Transcript | undefined>();
  private shown: string[] = [];
  private listVersion: unknown;
  private newestAsk = 0;
  private freshAt = 0;
  private isReading = false;

  constructor(host: Host) {
    this.client = new Client(host.server);
    this.addOn = new Companion(this.client);
    this.directory = new Directory(this.client);
    this.runs = new Runs(this.client, host, () => this.isReading || host.update(this.running()));
  }

  async read(wanted: string[], shown = wanted) {
    this.shown = shown;
    this.isReading = true;
    try {
      await this.readRunning();
      await this.runs.attend(wanted);
      for (const id of this.resting.keys()) if (!wanted.includes(id)) this.resting.delete(id);
      for (const id of wanted) if (!this.resting.has(id)) await this.readResting(id);

      const running = this.runs.ids();
      const atRest = wanted.filter((id) => this.resting.get(id));
      await this.directory.cover([...running, ...atRest], this.listVersion, running.length > 0);
      const needy = running[0] ?? atRest.find((id) => this.resting.get(id)?.openCalls.length);
      if (needy) await this.addOn.glance(this.directory.cwd(needy));
      return [...this.running(), ...atRest.map((id) => this.session(id))];
    } finally {
      this.isReading = false;
    }
  }

  async readFresh(id: string) {
    // A stop's first reading holds up its abort, so it asks for everything at once. Later ones
    // expect the run to be over, and leave the server to the page.
    const expected = Date.now() - this.freshAt > second ? this.runs.get(id) : undefined;
    this.freshAt = Date.now();
    await Promise.all([this.readRunning(), expected && this.runs.reread(id)]);
    const run = this.runs.get(id);
    if (!run) await this.readResting(id);
    else if (run !== expected) await this.runs.reread(id);
    return this.session(id);
  }

  plan(order: Order, { actors: [actor] }: Session, aids: Aids) {
    const { client, runs, addOn: companion } = this;
    const [run, cwd] = [this.runs.get(order.sessionId), this.directory.cwd(order.sessionId)];
    return planFor({ order, actor, aids, run, runs, cwd, client, companion });
  }

  version() {
    return this.client.version();
  }

  private async readRunning() {
    const askedAt = performance.now();
    const { runningSessionIds, sessionListVersion } = await this.client.running();
    // A ladder's reading can overtake a regular one.
    if (askedAt < this.newestAsk) return;
    this.newestAsk = askedAt;
    this.runs.keepOnly(runningSessionIds);
    for (const [id, transcript] of this.resting) {
      const isInDoubt =
        sessionListVersion !== this.listVersion && transcript?.openCalls.length !== 0;
      if (isInDoubt || runningSessionIds.includes(id)) this.resting.delete(id);
    }
    this.listVersion = sessionListVersion;
  }

  private async readResting(id: string) {
    if (this.runs.get(id)) return;
    const transcript = await readTranscript(this.client, id, false);
    // An open call may also mean that a run began a moment ago.
    if (transcript?.openCalls.length) await this.readRunning();
    if (!this.runs.get(id)) this.resting.set(id, transcript);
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
    const calls = this.runs.get(id)?.calls() ?? this.resting.get(id)?.openCalls ?? [];
    const positions = Object.fromEntries(calls.map((call) => [call.id, call.position]));
    return {
      id,
      title: this.directory.title(id),
      path: pathOf(id),
      actors: [this.runningActor(id, []) ?? this.restingActor(id)],
      details: { rowTitle: this.directory.uniqueRowTitle(id), positions },
    };
  }

  private runningActor(id: string, ancestors: string[]): Actor | undefined {
    const run = this.runs.get(id);
    if (!run || ancestors.includes(id)) return undefined;
    const calls = run.calls().map(({ childId, ...call }) => {
      const child = childId ? this.runningActor(childId, [...ancestors, id]) : undefined;
      return { ...call, child, skip: child || this.addOn.isInstalled ? {} : undefined };
    });
    const { question, ...described } = run.describe();
    const path = ancestors.length > 0 ? pathOf(id) : undefined;
    return { ...described, id, calls, question: question && { ...question, path } };
  }

  private restingActor(id: string): Actor {
    const { openCalls: calls = [], runId } = this.resting.get(id) ?? {};
    if (calls.length === 0) return { id, runId, phase: 'idle', calls, progress: {} };
    const repair = {
      action: 'repair',
      label: text('action_repair'),
      warning: text('pi_repair_warning'),
    };
    const remedy = this.addOn.isInstalled
      ? { offers: [repair] }
      : { notes: [text('pi_no_repair')] };
    return { id, runId, phase: 'interrupted', calls, progress: {}, ...remedy };
  }
}

const pathOf = (id: string) => `/?session=${encodeURIComponent(id)}`;
