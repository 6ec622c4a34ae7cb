import type { Journal } from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import { findActor, type Session } from '@/lib/model/snapshot';
import { isOffered } from '@/lib/supervisor/actions';
import type { Connection } from '../backend';
import type { Watcher } from '../watcher';
import { answerPlan } from './answer';
import { continuePlan } from './continue';
import type { PlanContext } from './plan';
import { quietMs, runPlan } from './plan-runner';

/** From a button's going down until its click. After a longer press, the session is read again. */
const longestPressMs = 200;

/** Carries out the actions that `step` has begun on one server. They end with their watcher. */
export class ActionRunner {
  private readonly running = new Map<string, { cancel: AbortController; begun: Promise<void> }>();
  private pressedAt = 0;

  constructor(private readonly watcher: Watcher) {}

  /** Force stop is going down. A read fits in before the click, which then need not wait for one. */
  async readAhead(sessionId: string) {
    this.pressedAt = Date.now();
    this.watcher.poller.giveWay();
    await (await this.watcher.connection()).readAhead?.(sessionId);
  }

  cancel(sessionId: string) {
    // One that an ended worker left may not have been resumed yet.
    const journal = this.watcher.sessions.state(sessionId)?.journal;
    if (journal) void this.run(journal);
    this.running.get(sessionId)?.cancel.abort();
  }

  /** Resolves once a session's action, if it has one, has had time for its first step or has ended. */
  async underWay(sessionId: string) {
    await this.running.get(sessionId)?.begun;
  }

  /** Goes on with the plans that an ended worker left. */
  resume() {
    for (const journal of this.watcher.sessions.journals()) void this.run(journal);
  }

  async run(journal: Journal) {
    const { watcher } = this;
    const { sessionId } = journal.request;
    if (this.running.has(sessionId)) return;
    const cancel = new AbortController();
    const { promise: begun, resolve: markBegun } = Promise.withResolvers<void>();
    this.running.set(sessionId, { cancel, begun });

    const receipt = await runPlan(journal, {
      read: () => this.read(journal),
      onSent: () => setTimeout(markBegun, quietMs),
      fallback: () => this.fallbackFor(journal),
      plan: (session, stepRecord) => this.plan(journal, session, stepRecord),
      save(progress) {
        watcher.sessions.dispatch(sessionId, { type: 'journal', journal: progress });
        return watcher.publish();
      },
      roundTripMs: () => watcher.http.roundTripMs,
      signal: AbortSignal.any([cancel.signal, watcher.signal]),
    });
    markBegun();
    this.running.delete(sessionId);
    watcher.sessions.dispatch(sessionId, { type: 'receipt', receipt });
    watcher.poller.pollNow();
    await watcher.publish();
  }

  private async read({ request: { sessionId, action }, policy }: Journal) {
    const { watcher, pressedAt } = this;
    if (policy) await watcher.appRequests?.awaitHeld();
    if (action !== 'stop') return watcher.read(sessionId);
    const wasReadAhead = !policy && Date.now() - pressedAt < longestPressMs;
    return watcher.read(sessionId, wasReadAhead ? pressedAt : Date.now());
  }

  /** The user's Force stop goes out on the last good reading, if that showed the run. */
  private fallbackFor({ request, policy }: Journal) {
    if (policy || request.action !== 'stop') return undefined;
    const session = this.watcher.sessions.state(request.sessionId)?.seen.snapshot;
    const actor = session && findActor(session, request.actorId);
    return actor?.phase === 'running' && isSameRun(actor.runId, request.runId)
      ? session
      : undefined;
  }

  private async plan(
    { request, startedAt }: Journal,
    session: Session,
    stepRecord: PlanContext['stepRecord'],
  ) {
    const { watcher } = this;
    const { action, sessionId, actorId } = request;
    const connection = await watcher.connection();
    const state = () => watcher.sessions.state(sessionId);
    const sender = {
      connection,
      claimant: watcher.claimant,
      isOffered: () => isOffered(state(), request),
    };
    const plans: Connection['plans'] = {
      ...connection.plans,
      continue: (context) => continuePlan(context, sender),
      answer: (context) => answerPlan(context, connection),
    };
    const planner = plans[action];
    if (!planner) throw new Error(`${watcher.id.backend} has no action "${action}"`);
    return planner({
      request,
      session,
      actor: findActor(session, actorId) ?? session.actors[0],
      stopIgnored: state()?.actors[actorId]?.run?.stop?.wasIgnored ?? false,
      wasPrompted: () => (state()?.promptedAt[actorId] ?? 0) >= startedAt,
      stepRecord,
      reread: () => watcher.read(sessionId),
      keepPrompts: (prompts) => watcher.prompts.keep(sessionId, prompts),
      forgetPrompts: (prompts) => watcher.prompts.forget(sessionId, prompts),
    });
  }
}
