import type { ActionRequest, Journal } from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import { faultOf } from '@/lib/model/fault';
import { listedLeftovers } from '@/lib/model/leftovers';
import { findActor, findCall, type Session } from '@/lib/model/snapshot';
import type { Watcher } from '../watcher';
import { continuePlan } from './continue';
import type { PlanContext } from './plan';
import { runPlan } from './plan-runner';

/** Runs one server's actions, one a session at a time. They end with their watcher. */
export class ActionRunner {
  private readonly running = new Map<string, AbortController>();

  constructor(private readonly watcher: Watcher) {}

  /** A second request for a session, as from another tab, joins the first. */
  start(request: ActionRequest, { automatic = false } = {}) {
    const session = this.watcher.store.view(request.sessionId);
    if (session?.journal) return;
    const actor = session && findActor(session, request.actorId);
    const blocker = actor && (findCall(actor, request.callId) ?? actor.diagnosis.call);
    const call = blocker && { tool: blocker.tool, args: blocker.args };
    const leftovers = session && request.action === 'end' ? listedLeftovers(session) : undefined;
    if (request.targets?.some((id) => !leftovers?.some((one) => one.id === id))) return;
    const isContinue = request.action === 'continue';
    if (isContinue && !(this.isOffered(request) && request.input?.trim())) return;
    const fault = isContinue ? session?.resumable?.fault : actor && faultOf(actor.diagnosis);
    void this.run({ request, call, fault, startedAt: Date.now(), steps: [], automatic, leftovers });
  }

  /** Stops each run that has begun in a session which the user wants kept stopped. */
  enforceHolds() {
    for (const request of this.watcher.store.takeHeldRuns()) this.start(request);
  }

  /** Goes on with a plan that stopped to ask. There is no other way to a step that needs consent. */
  consent(sessionId: string, stepId: string) {
    const { receipt } = this.watcher.store.view(sessionId) ?? {};
    if (receipt?.consent?.stepId !== stepId) return;
    const { request, call, fault, steps } = receipt;
    const consentedSteps = [...(receipt.consentedSteps ?? []), stepId];
    void this.run({ request, call, fault, steps, startedAt: Date.now(), consentedSteps });
  }

  cancel(sessionId: string) {
    // One that an ended worker left may not have been resumed yet.
    const journal = this.watcher.store.view(sessionId)?.journal;
    if (journal) void this.run(journal);
    this.running.get(sessionId)?.abort();
  }

  /** Goes on with the plans that an ended worker left. */
  resume() {
    for (const journal of this.watcher.store.journals()) void this.run(journal);
  }

  private async run(journal: Journal) {
    const { watcher } = this;
    const { sessionId } = journal.request;
    if (this.running.has(sessionId)) return;
    const cancel = new AbortController();
    this.running.set(sessionId, cancel);
    watcher.store.saveJournal(journal);

    const receipt = await runPlan(journal, {
      read: () => watcher.read(sessionId),
      fallback: () => this.fallbackFor(journal),
      plan: (session, stepRecord) => this.plan(journal, session, stepRecord),
      save(progress) {
        watcher.store.saveJournal(progress);
        return watcher.publish();
      },
      roundTripMs: () => watcher.http.roundTripMs,
      signal: AbortSignal.any([cancel.signal, watcher.signal]),
    });
    this.running.delete(sessionId);
    watcher.store.finishAction(receipt);
    watcher.poller.pollNow();
    await watcher.publish();
  }

  private isOffered({ sessionId, offerId }: ActionRequest) {
    const { resumable } = this.watcher.store.view(sessionId) ?? {};
    return resumable !== undefined && resumable.id === offerId;
  }

  /** The user's Force stop goes out on the last good reading, if that showed the run. */
  private fallbackFor({ request, automatic }: Journal) {
    if (automatic || request.action !== 'stop') return undefined;
    const session = this.watcher.store.snapshot(request.sessionId);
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
    const planner =
      action === 'continue'
        ? (context: PlanContext) => continuePlan(context, connection, this.isOffered(request))
        : connection.plans[action];
    if (!planner) throw new Error(`${watcher.id.backend} has no action "${action}"`);
    return planner({
      request,
      session,
      actor: findActor(session, actorId) ?? session.actors[0],
      stopIgnored: watcher.store.wasStopIgnored(sessionId, actorId),
      wasPrompted: () => watcher.store.wasPromptedSince(sessionId, startedAt),
      stepRecord,
      reread: () => watcher.read(sessionId),
      keepPrompts: (prompts) => watcher.prompts.keep(sessionId, prompts),
      forgetPrompts: (prompts) => watcher.prompts.forget(sessionId, prompts),
    });
  }
}
