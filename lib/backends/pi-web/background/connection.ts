import { optional } from '@/lib/backends/kit/polling';
import type { Choice } from '@/lib/model/action';
import { type Form, unreadableSession } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { Decision } from '@/lib/supervisor/events';
import type { PlanContext } from '@/lib/watch/actions/plan';
import type { Claim, Connection, Host, Prompt } from '@/lib/watch/backend';
import { Client } from './client';
import { CompanionClient } from './companion-client';
import { endPlan } from './leftovers';
import { repairPlan, skipPlan } from './plans';
import type { RunReader } from './run-reader';
import { Runs } from './runs';
import { SentPrompts } from './sent-prompts';
import { SessionIndex } from './session-index';
import { pathOf, snapshotOf } from './snapshots';
import { stopPlan } from './stop-plan';
import { stopRequests } from './stop-requests';
import type { Transcript } from './transcript';

/** A transcript that nothing asks for is kept this long, as a loop of short runs may be under way. */
const transcriptLifeMs = minute;

interface IdleEnd {
  /** Absent for a session that doesn't exist. */
  end?: Transcript['end'];
  listVersion: unknown;
  /** By the companion, when its last run had ended. */
  endedAt?: number;
}

export class PiWebConnection implements Connection {
  readonly companion: CompanionClient;
  readonly stopRequests: Connection['stopRequests'];
  readonly plans: Connection['plans'];
  readonly client: Client;
  readonly index: SessionIndex;
  readonly runs: Runs;
  readonly sent: SentPrompts;
  /** The ends of idle sessions, each read once. */
  private readonly idle = new Map<string, IdleEnd>();
  private shown: string[] = [];
  private readAt = 0;
  private ahead?: { id: string; at: number; hasSucceeded: Promise<boolean> };

  constructor(host: Host) {
    this.client = new Client(host.http);
    this.sent = new SentPrompts(host.http);
    this.index = new SessionIndex(this.client);
    this.runs = new Runs(this.client, host, (kind) => host.update(() => this.lookedAt(), kind));
    this.companion = new CompanionClient(this.client, this.index, this.runs.feed, host);
    const { client, runs, index, companion, sent } = this;
    const planned = (plan: typeof stopPlan) => (context: PlanContext) =>
      plan({ ...context, client, runs, index, companion, sent });
    this.plans = {
      stop: planned(stopPlan),
      skip: planned(skipPlan),
      end: planned(endPlan),
      repair: planned(repairPlan),
    };
    this.stopRequests = stopRequests(runs, sent);
  }

  async poll(wanted: string[], shown: string[]) {
    const { runs, idle, index, companion } = this;
    this.shown = shown;
    await runs.sync();
    this.dropOutdatedEnds();
    for (const id of idle.keys()) if (!wanted.includes(id)) idle.delete(id);
    for (const [id, { usedAt }] of runs.transcripts) {
      const isOld = Date.now() - usedAt > transcriptLifeMs;
      if (isOld && !runs.get(id) && !wanted.includes(id)) runs.transcripts.forget(id);
    }
    const errors = new Map<string, unknown>();
    const readEnds = async () => {
      for (const id of wanted.filter((id) => !idle.has(id) && !errors.has(id))) {
        await this.readIdle(id).catch((error) => errors.set(id, error));
      }
      return wanted.filter((id) => !runs.get(id) && (idle.get(id)?.end || errors.has(id)));
    };

    const watching = runs.watch(shown);
    const titled = [...runs.ids(), ...this.spinning(), ...(await readEnds())];
    const [anyRunning] = runs.ids();
    await index.update(titled, runs.listVersion, anyRunning !== undefined);
    await companion.refresh(anyRunning);
    await companion.cleanUp();
    await watching;
    await this.readEndedSubagents(wanted);

    // Again, since more may have ended meanwhile.
    const atRest = [...new Set([...(await readEnds()), ...this.spinning()])].map((id) =>
      errors.has(id)
        ? { ...unreadableSession(id, pathOf(id), errors.get(id)), title: index.title(id) }
        : this.session(id),
    );
    return [...this.running(), ...atRest];
  }

  async read(id: string) {
    // A stop's first read holds up its abort, so it asks for everything at once. Later ones
    // expect the run to be over, and leave the server to the page.
    const expected = Date.now() - this.readAt > second ? this.runs.reader(id) : undefined;
    this.readAt = Date.now();
    await this.readRun(id, expected);
    return this.session(id);
  }

  async glance(id: string, since: number) {
    const { ahead } = this;
    const wasRead = ahead?.id === id && ahead.at >= since && (await ahead.hasSucceeded);
    if (!wasRead || !this.isFollowed(id)) return this.read(id);
    this.readAt = Date.now();
    return this.session(id);
  }

  async readAhead(id: string) {
    if (!this.isFollowed(id)) return;
    const at = Date.now();
    const reading = this.readRun(id, this.runs.reader(id));
    const hasSucceeded = reading.then(
      () => true,
      () => false,
    );
    this.ahead = { id, at, hasSucceeded };
    await reading;
  }

  async inspect(id: string) {
    await this.readRunning();
    // A set's loop also visits what is added to it: here, the subagents that each look finds.
    const family = new Set([id]);
    for (const member of family) {
      await this.runs.reader(member)?.look();
      for (const childId of this.runs.childIds(member)) family.add(childId);
    }
    // It may have ended during the look.
    if (this.runs.reader(id)) await this.readRunning();
    if (!this.runs.get(id)) await this.readEnded(id);
    return this.session(id);
  }

  async prompt({ sessionId, text: message, model }: Prompt, signal: AbortSignal) {
    if (model) {
      const { provider, id: modelId } = model;
      await this.client.command(sessionId, { type: 'set_model', provider, modelId }, signal);
    }
    this.idle.delete(sessionId);
    await this.client.command(sessionId, { type: 'prompt', message }, signal);
  }

  async models(sessionId: string) {
    return this.client.models(await this.index.folder(sessionId));
  }

  async answer({ id, askerId, options }: Form, choice: Choice, signal: AbortSignal) {
    const said =
      typeof choice === 'number' ? { value: options?.[choice] } : { confirmed: choice === 'allow' };
    await this.client.command(askerId, { type: 'extension_ui_response', id, ...said }, signal);
    this.runs.reader(askerId)?.run.activity?.dialogs.delete(id);
  }

  version() {
    return this.client.version();
  }

  get sendsOnce() {
    return this.runs.feed.state !== undefined;
  }

  async claim(claim: Claim, signal: AbortSignal) {
    return !this.sendsOnce || this.runs.feed.claim(claim, signal);
  }

  async share(id: string, decision: Decision) {
    const { feed } = this.runs;
    if (!feed.state) return;
    if ('wish' in decision) await feed.command(['wish', id, decision.runId, decision.wish]);
    else await feed.command(['keep-stopped', id, decision.isKeptStopped ? 'on' : 'off']);
  }

  /** A stream shows all that happens in its run. */
  private isFollowed(id: string) {
    const { runs } = this;
    return runs.get(id) && !runs.reader(id)?.run.isOver && runs.observedAt(id) === undefined;
  }

  /** The `expected` reader doesn't wait for the list to say that its session still runs. */
  private async readRun(id: string, expected: RunReader | undefined) {
    const { runs } = this;
    runs.giveWay();
    await Promise.all([this.readRunning(), expected?.read()]);
    // A run can end, and another begin, during any of these.
    let run: unknown;
    do {
      run = runs.get(id);
      if (!run) await this.readEnded(id);
      else if (run !== expected?.run) await runs.reader(id)?.read();
    } while (runs.get(id) !== run);
    runs.giveWay();
    // A dialog may have closed since the last look, where no stream is open.
    for (const reader of [id, ...runs.childIds(id)].map((it) => runs.reader(it))) {
      if (reader?.run.activity?.dialogs.size && !reader.isStreamed) await reader.look();
    }
  }

  private async readRunning() {
    await this.runs.refresh();
    this.dropOutdatedEnds();
  }

  private dropOutdatedEnds() {
    for (const [id, { end, listVersion, endedAt }] of this.idle) {
      // A run that dies at once may come and go between two polls.
      const matters = end?.calls.length !== 0 || end.earlyEnd || this.shown.includes(id);
      const isInDoubt = matters && listVersion !== this.runs.listVersion;
      const hasRun = this.runs.get(id) || this.runs.feed.session(id)?.endedAt !== endedAt;
      if (isInDoubt || hasRun) this.idle.delete(id);
    }
  }

  private async readIdle(id: string) {
    if (this.runs.get(id)) return;
    const { endedAt } = this.runs.feed.session(id) ?? {};
    const transcript = this.runs.transcripts.of(id);
    const end = (await transcript.read({ date: true })) ? transcript.end : undefined;
    // These may also mean that a run began a moment ago.
    if (end?.calls.length || end?.earlyEnd) await this.readRunning();
    const { listVersion } = this.runs;
    if (!this.runs.get(id)) this.idle.set(id, { end, listVersion, endedAt });
  }

  /** Their last steps count toward a budget. Any other session that has just ended is wanted. */
  private async readEndedSubagents(wanted: string[]) {
    const { cutShort, transcripts } = this.runs;
    for (const id of cutShort) {
      cutShort.delete(id);
      if (wanted.includes(id) || this.runs.get(id)) continue;
      const transcript = transcripts.of(id);
      await transcript.read({ seenUpTo: transcript.lastTimestamp }).catch(optional('transcript'));
    }
  }

  /** That a run has ended is known without its transcript. That a repair has worked is not. */
  private readEnded(id: string) {
    const wasInterrupted = this.idle.get(id)?.end?.calls.length;
    return wasInterrupted ? this.readIdle(id) : this.readIdle(id).catch(optional('transcript'));
  }

  private session(id: string) {
    return snapshotOf(this, id, this.idle.get(id)?.end);
  }

  /** Those at rest between runs that bring nothing. */
  private spinning() {
    return [...this.runs.transcripts].flatMap(([id, { reader }]) =>
      reader.atRest().loop && !this.runs.get(id) ? id : [],
    );
  }

  /** A subagent is part of the session that waits on it, unless a tab shows it. */
  private running() {
    const ids = this.runs.ids();
    const children = ids.flatMap((id) => this.runs.childIds(id));
    const own = ids.filter((id) => this.shown.includes(id) || !children.includes(id));
    return own.map((id) => this.session(id));
  }

  /** A run's first snapshot dates its silence, so none is sent ahead of the first look. */
  private async lookedAt() {
    const inCalls = this.runs.ids().filter((id) => this.runs.get(id)?.calls().length);
    if (this.runs.feed.state) await this.index.lookUpNew(inCalls);
    const running = this.running().filter(({ id }) => this.runs.observedAt(id) !== 0);
    const stopped = [...this.idle.keys()].filter((id) => {
      const { refusedAt, ending, decisions } = this.runs.feed.session(id) ?? {};
      return (refusedAt || ending || decisions) && !this.runs.get(id);
    });
    return [...running, ...stopped.map((id) => this.session(id))];
  }
}
