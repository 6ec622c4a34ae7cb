import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createCarrier, type Reporter } from './carrier.ts';
import { Decisions } from './decisions.ts';
import { intercept, isKnownShape, type Live } from './pi-web.ts';
import { listProcesses, readOrEmpty } from './process-table.ts';
import { carrierId } from './protocol.ts';
import { Reconnects } from './reconnects.ts';
import { reportRun } from './report.ts';
import type { SessionReport, StateReport } from './reports.ts';
import { Restarts } from './restarts.ts';
import { Session } from './session.ts';
import { tagSpawns } from './spawns.ts';
import { Supervisor } from './supervisor.ts';

export const usage = 'settle [session…] | skip <call> | repair | processes on|off | remove';

/** A session's transcript is reported for this long after its run: longer than between two polls. */
const recentMs = 15_000;

const agentDir = () =>
  process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, os.homedir()) ||
  path.join(os.homedir(), '.pi', 'agent');
export const installedFile = () => path.join(agentDir(), 'extensions', 'unstick.ts');
const settingsFile = () => path.join(agentDir(), 'unstick.json');

/** One for the whole server. It takes in every session, as subagents load no extensions of their own. */
export class Companion implements Reporter {
  readonly lifetime = new AbortController();
  private readonly adopted = new Map<Live, Session>();
  private readonly supervisor = new Supervisor();
  private readonly decisions = new Decisions();
  private readonly restarts = new Restarts(this.decisions);
  private readonly reconnects = new Reconnects();
  private readonly registry: Map<string, unknown>;

  constructor(registry: Map<string, unknown>) {
    const { signal } = this.lifetime;
    const carrier = createCarrier(this, signal);
    this.registry = registry;
    this.supervisor.endsProcesses = !/"endsProcesses":\s*false/.test(readOrEmpty(settingsFile()));
    tagSpawns(signal);
    intercept(registry, 'get', signal, (get) => (id) => (id === carrierId ? carrier : get(id)));
    intercept(registry, 'set', signal, (set) => (id, live) => {
      set(id, live);
      this.sessions();
      return registry;
    });
    this.sessions();
  }

  sample() {
    this.supervisor.sample();
  }

  state(isFull: boolean): StateReport {
    const loaded = this.sessions();
    const sessions = [...loaded].map(([id, it]) => [id, this.report(it, loaded, isFull)] as const);
    const { stops } = this.supervisor;
    // A settled session is no longer loaded.
    const unloaded = [...stops.sessionIds(), ...this.decisions.sessionIds()].map((id) => [
      id,
      { ending: stops.report(id), decisions: this.decisions.report(id) },
    ]);
    return {
      at: Date.now(),
      endsProcesses: this.supervisor.endsProcesses,
      seesProcesses: listProcesses !== undefined,
      running: [...this.registry].flatMap(([id, live]) =>
        (live as Live)?.isRunning?.() ? id : [],
      ),
      sessions: Object.fromEntries([...unloaded, ...sessions]),
    };
  }

  claim(sessionId: string, key: string, claimant: string) {
    return this.decisions.claim(sessionId, key, claimant);
  }

  /** `ownId` is the session in which the command was typed, if it was. */
  async obey([verb, ...rest]: string[], ownId = '') {
    const sessions = this.sessions();
    const [first = '', ...others] = rest;
    // Its own session counts as running for as long as a typed command does.
    const isBusy = ({ id, live }: Session) =>
      id === ownId ? live.inner.isStreaming || live.inner.isCompacting : live.isRunning();

    if (verb === 'settle') {
      for (const id of rest.length > 0 ? rest : [ownId]) {
        const session = sessions.get(id);
        if (!session || !isBusy(session)) continue;
        this.restarts.noteStop(id);
        this.reconnects.expect(id);
        const all = [...sessions.values()];
        await session.settle(
          all.some((other) => other !== session && other.live.inner.isStreaming),
        );
      }
    } else if (verb === 'skip') sessions.get(others[0] ?? ownId)?.skip(first);
    else if (verb === 'repair') {
      const session = sessions.get(first || ownId);
      if (session && !isBusy(session)) session.repair();
    } else if (verb === 'end') await this.endProcess(first, others[0] ?? '');
    else if (verb === 'told') for (const id of rest) this.supervisor.stops.forget(id);
    else if (verb === 'hush') this.restarts.noteStop(first);
    else if (verb === 'keep-stopped') this.restarts.keepStopped(first, others[0] === 'on');
    else if (verb === 'wish') {
      const [runId = '', wish] = others;
      if (wish === 'stop' || wish === 'leave-alone') this.decisions.noteWish(first, runId, wish);
    } else if (verb === 'processes' && (first === 'on' || first === 'off')) {
      fs.writeFileSync(settingsFile(), `${JSON.stringify({ endsProcesses: first === 'on' })}\n`);
      this.supervisor.endsProcesses = first === 'on';
    } else if (verb === 'remove') {
      for (const file of [installedFile(), settingsFile()]) fs.rmSync(file, { force: true });
      this.lifetime.abort();
    } else throw new Error(`Usage: /unstick ${usage}`);
  }

  private async endProcess(sessionId: string, key: string) {
    const { stops } = this.supervisor;
    // The receipt of this lists the rest.
    stops.forget(sessionId);
    const command = await stops.endListed(key);
    const session = this.sessions().get(sessionId);
    if (command) await session?.tell(`The user has now ended this process: ${command}`);
  }

  /** The loaded sessions whose shape is known, by id. */
  private sessions() {
    const { adopted, supervisor, restarts } = this;
    const { signal } = this.lifetime;
    const sessions = new Map<string, Session>();
    for (const [id, live] of this.registry) {
      if (!isKnownShape(live)) continue;
      const session = adopted.get(live) ?? new Session(id, live, supervisor, signal);
      if (!adopted.has(live)) restarts.watch(id, live, () => session.endUntagged(), signal);
      if (!adopted.has(live)) this.reconnects.watch(id, live, signal);
      adopted.set(live, session);
      sessions.set(id, session);
    }
    for (const [live, session] of adopted) {
      if (sessions.get(session.id) === session) continue;
      session.close();
      adopted.delete(live);
    }
    return sessions;
  }

  private report(session: Session, loaded: Map<string, Session>, isFull: boolean): SessionReport {
    const { id, live, progress, transcript } = session;
    const { inner } = live;
    const isRecent = live.isRunning() || Date.now() - (progress.at ?? 0) < recentMs;
    const report = {
      run: reportRun(session, this.supervisor, this.restarts.wasPrompted(id)),
      transcript: isRecent ? transcript.report((id) => loaded.get(id)?.transcript) : undefined,
      endedAt: progress.endedAt,
      refusedAt: this.restarts.refusedAt(id),
      ending: this.supervisor.stops.report(id),
      decisions: this.decisions.report(id),
    };
    if (!isFull) return report;
    const [steering, followUps] = [inner.getSteeringMessages?.(), inner.getFollowUpMessages?.()];
    const queue = steering && followUps && [...steering, ...followUps];
    return { ...report, queue };
  }
}
