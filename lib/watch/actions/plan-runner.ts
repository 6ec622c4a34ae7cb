import {
  isOpen,
  type Journal,
  type Outcome,
  type Receipt,
  type StepRecord,
} from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import type { Failure } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { line } from '@/lib/model/sanitize';
import { findActor, type Session } from '@/lib/model/snapshot';
import { delay, second, timeout, unlessAborted } from '@/lib/model/time';
import { logFailure } from '@/lib/platform/log';
import type { Plan, PlanContext, Step } from './plan';

/** The pauses between the tries of a read that a step waits for. */
const retryPausesMs = [200, 600];
/** A read that took this long to fail would do no better a second time. */
const slowFailureMs = 4 * second;
/** How long a server that can't be read is given to come back before a plan gives up. */
const outageMs = 5 * second;
/** No step is sent on an older reading: a newer run may have begun. */
const freshMs = 100;
/** Straight after a step, the server and the machine are left to the app's own page. */
export const quietMs = 250;
/** Between the reads that follow. It grows with the wait. */
const leastPauseMs = 100;
/** For a plan's `finish`, which the receipt waits for. */
const finishMs = 4 * second;
/** Stands for a step's id in the consent to what a stop would lose. */
const lossId = 'loss';

export interface RunnerDeps {
  /** A fresh reading of the request's session. It must end in bounded time. */
  read(): Promise<Session>;
  /** The last good reading, if the action may go out on it while the status can't be read. */
  fallback(): Session | undefined;
  plan(session: Session, stepRecord: PlanContext['stepRecord']): Plan | Promise<Plan>;
  save(journal: Journal): Promise<void>;
  onSent?(): void;
  roundTripMs(): number;
  /** Cancels the plan: no further step is sent. */
  signal: AbortSignal;
}

type Verdict = Pick<Receipt, 'outcome' | 'failure' | 'consent' | 'headline'>;

/** Carries out an action, or what is left of it, and says truthfully how it ended. */
export const runPlan = (journal: Journal, deps: RunnerDeps) => new PlanRunner(journal, deps).run();

class PlanRunner {
  private steps: StepRecord[];
  private plan?: Plan;
  /** When the last read ended, well or with a fallback. */
  private readAt = 0;
  private hasNewerRun = false;
  /** Why the status could not be read, while the plan rests on an earlier reading. */
  private readFailure?: Failure;
  private wasSentUnread = false;

  constructor(
    private journal: Journal,
    private readonly deps: RunnerDeps,
  ) {
    this.steps = structuredClone(journal.steps);
  }

  async run(): Promise<Receipt> {
    const verdict = await this.runSteps().catch((error): Verdict => {
      if (this.deps.signal.aborted) return { outcome: 'cancelled' };
      return { outcome: 'unconfirmed', failure: logFailure('plan', error) };
    });
    if (verdict.outcome !== 'cancelled') await this.finish();
    return this.receipt(verdict);
  }

  private async finish() {
    if (!this.plan?.finish) return;
    const deadline = this.deadlineOf({ deadlineMs: finishMs, roundTrips: 4 });
    const signal = AbortSignal.any([deadline, this.deps.signal]);
    await unlessAborted(this.plan.finish(signal), signal).catch((error) =>
      logFailure('plan', error),
    );
  }

  private async runSteps(): Promise<Verdict> {
    const session = await this.readOrFallBack();
    const consent = this.consentToLoss(session);
    if (consent) return { outcome: 'needs-consent', consent };
    this.plan = await this.deps.plan(session, (id) => this.recordOf(id));
    let verdict = this.judge(session);
    for (const step of this.plan.steps) {
      if (!verdict) verdict = await this.advance(step);
      else if (step.always && verdict.outcome === 'settled') await this.tidyUp(step);
    }
    verdict ??= this.superseded(session);
    if (verdict) return verdict;
    if (this.readFailure) return { outcome: 'unconfirmed', failure: this.readFailure };
    return { outcome: 'still-running' };
  }

  /** Asked here, so that a stop loses nothing unannounced, whichever button or policy sent it. */
  private consentToLoss(session: Session): Receipt['consent'] {
    const { request, consentedSteps, steps, startedAt } = this.journal;
    // Earlier steps are from before another question, and there may be more to lose by now.
    const isUnderWay = steps.some((step) => step.startedAt >= startedAt);
    if (request.action !== 'stop' || isUnderWay || consentedSteps?.includes(lossId)) return;
    const { phase, runId, stopWarning } = findActor(session, request.actorId) ?? {};
    if (!stopWarning?.isLoss || phase !== 'running' || !isSameRun(request.runId, runId)) return;
    return { stepId: lossId, explanation: [stopWarning.text], accept: msg('action_stop_anyway') };
  }

  /** Takes a step toward the goal, if it is still called for. */
  private async advance(step: Step): Promise<Verdict | undefined> {
    if (this.wasSent(step)) {
      // An ended worker may have sent it and not seen the effect.
      const last = this.steps.at(-1);
      const isUnverified = last?.id === step.id && last.startedAt >= this.journal.startedAt;
      return isUnverified ? this.verify(step, Promise.resolve()) : undefined;
    }
    if (!(await this.applies(step))) return undefined;
    // While nothing gets through, another try would only hold up the user's stop.
    const isBlind = this.readFailure && this.steps.at(-1)?.failure;
    if (!isBlind && Date.now() - this.readAt > freshMs) {
      const verdict = this.judge(await this.readOrFallBack());
      if (verdict?.outcome === 'settled' && step.always) await this.tidyUp(step);
      if (verdict) return verdict;
    }
    if (step.consent && !this.hasConsent(step)) {
      return { outcome: 'needs-consent', consent: { ...step.consent, stepId: step.id } };
    }
    return this.send(step, (attempt) => this.verify(step, attempt));
  }

  /** The goal is reached, so nothing that goes wrong here changes the outcome. */
  private async tidyUp(step: Step) {
    try {
      if (this.wasSent(step) || !this.hasConsent(step) || !(await this.applies(step))) return;
      if (Date.now() - this.readAt > freshMs) this.judge(await this.readWithRetries());
      if (!this.hasNewerRun) await this.send(step, async () => undefined);
    } catch (error) {
      if (!this.deps.signal.aborted) logFailure('plan', error);
    }
  }

  private async send(step: Step, verify: (attempt: Promise<void>) => Promise<Verdict | undefined>) {
    const { id, label } = step;
    const record: StepRecord = { id, label, startedAt: Date.now() };
    this.deps.signal.throwIfAborted();
    this.steps = [...this.steps.filter((earlier) => earlier.id !== id), record];
    const saved = this.save();
    // Only a step that must not go out twice waits until it is written down.
    if (!step.repeatable) await saved;
    this.wasSentUnread ||= this.readFailure !== undefined;

    const deadline = this.deadlineOf(step);
    const attempt = unlessAborted(step.run(deadline), deadline).then(
      (result) => {
        record.result = result ?? undefined;
        // Saved at once: the status may take a while to show the effect.
        if (record.result !== undefined && record.tookMs === undefined) void this.save();
      },
      (error) => {
        record.failure = logFailure(`step ${id}`, error);
      },
    );
    this.deps.onSent?.();
    let verdict: Verdict | undefined;
    try {
      [verdict] = await Promise.all([verify(attempt), saved]);
      if (!verdict) await unlessAborted(attempt, this.deps.signal);
    } finally {
      record.tookMs = Date.now() - record.startedAt;
    }
    // Or a new worker would take it for cut short, and send it again.
    if (!verdict && step.repeatable) void this.save();
    return verdict;
  }

  /** Reads the status while the request is out too: one that never returns may still have worked. */
  private async verify({ verifyMs }: Step, attempt: Promise<void>): Promise<Verdict | undefined> {
    if (verifyMs === undefined) return undefined;
    const startedAt = Date.now();
    let overAt: number | undefined;
    const answered = attempt.then(() => {
      overAt = Date.now();
    });
    await delay(quietMs, this.deps.signal);

    for (;;) {
      const sinceOverMs = overAt === undefined ? -1 : Date.now() - overAt;
      try {
        const verdict = this.judge(await this.read());
        if (verdict || sinceOverMs >= verifyMs) return verdict;
      } catch (error) {
        if (this.deps.signal.aborted || sinceOverMs >= Math.max(verifyMs, outageMs)) throw error;
      }
      const pauseMs = Math.min(2 * second, leastPauseMs + (Date.now() - startedAt) / 5);
      const pause = delay(pauseMs, this.deps.signal);
      await (sinceOverMs < 0 ? Promise.race([pause, answered]) : pause);
    }
  }

  private superseded(session: Session): Verdict | undefined {
    const headline = this.plan?.superseded?.(session);
    return headline && { outcome: 'superseded', headline };
  }

  private judge(session: Session): Verdict | undefined {
    const superseded = this.superseded(session);
    if (superseded) return superseded;
    const { request } = this.journal;
    const actor = findActor(session, request.actorId);
    const hasGainedId =
      request.runId === undefined && actor?.phase === 'running' && actor.runId !== undefined;
    const beganLater = hasGainedId && (actor.startedAt ?? 0) > this.journal.startedAt;
    if (hasGainedId && !this.hasActed && !beganLater) {
      this.journal = { ...this.journal, request: { ...request, runId: actor.runId } };
    }
    // It may be the run that was meant, or one that began once a step had ended that.
    const isInDoubt = hasGainedId && this.hasActed;
    const isAnother = isInDoubt || beganLater || !isSameRun(request.runId, actor?.runId);
    this.hasNewerRun = isAnother && !this.plan?.spansRuns;
    if (!this.readFailure && this.plan?.reached(session)) {
      return { outcome: this.steps.length > 0 ? 'settled' : 'already-idle' };
    }
    return this.hasNewerRun ? { outcome: isInDoubt ? 'unconfirmed' : 'superseded' } : undefined;
  }

  private async read() {
    this.deps.signal.throwIfAborted();
    const session = await unlessAborted(this.deps.read(), this.deps.signal);
    this.readAt = Date.now();
    this.readFailure = undefined;
    return session;
  }

  private async readWithRetries() {
    const startedAt = Date.now();
    for (const pauseMs of retryPausesMs) {
      try {
        return await this.read();
      } catch (error) {
        if (Date.now() - startedAt > slowFailureMs + this.deps.roundTripMs()) throw error;
        await delay(pauseMs, this.deps.signal);
      }
    }
    return this.read();
  }

  /** With no status, only the gentlest stop is sent. Any later step needs a fresh read. */
  private async readOrFallBack() {
    try {
      return await this.readWithRetries();
    } catch (error) {
      const isResumed = this.journal.steps.length > 0;
      const session = this.hasActed || isResumed ? undefined : this.deps.fallback();
      if (!session || this.deps.signal.aborted) throw error;
      this.readAt = Date.now();
      this.readFailure = logFailure('plan', error);
      return session;
    }
  }

  private async applies(step: Step) {
    const ask = async () => step.applies?.(this.deadlineOf(step)) ?? true;
    // Asking changes nothing, so one dropped request need not end the plan.
    return unlessAborted(ask().catch(ask), this.deps.signal);
  }

  /** A step that is more than a preparation has gone out. */
  private get hasActed() {
    const steps = this.plan?.steps ?? [];
    return steps.some(({ id, verifyMs }) => verifyMs !== undefined && this.recordOf(id));
  }

  private recordOf(id: string) {
    return this.steps.find((record) => record.id === id);
  }

  private wasSent({ id, repeatable }: Step) {
    const record = this.recordOf(id);
    const wasCutShort = record?.tookMs === undefined && record?.result === undefined;
    return record !== undefined && !(repeatable && wasCutShort);
  }

  private hasConsent({ id, consent }: Step) {
    return !consent || this.journal.consentedSteps?.includes(id);
  }

  private deadlineOf({ deadlineMs, roundTrips = 2 }: Pick<Step, 'deadlineMs' | 'roundTrips'>) {
    return timeout(deadlineMs + roundTrips * this.deps.roundTripMs());
  }

  private save() {
    return this.deps.save({ ...this.journal, steps: structuredClone(this.steps) });
  }

  private receipt(verdict: Verdict): Receipt {
    const { outcome } = verdict;
    return {
      ...this.journal,
      ...verdict,
      steps: structuredClone(this.steps),
      endedAt: Date.now(),
      leftovers: this.leftovers(outcome),
      headline: outcome === 'settled' ? this.plan?.done : verdict.headline,
      remarks: [...this.whatWasSent(outcome), ...(this.plan?.remarks?.(outcome, this.steps) ?? [])],
      remarksOnceEnded: isOpen(outcome) ? this.plan?.remarks?.('settled', this.steps) : undefined,
    };
  }

  private leftovers(outcome: Outcome) {
    const { leftovers = [], request } = this.journal;
    const isDone = outcome === 'settled' || outcome === 'already-idle';
    const earlier = leftovers.filter(({ id }) => !(isDone && request.targets?.includes(id)));
    const found = (outcome === 'settled' && this.plan?.leftovers?.()) || [];
    const all = [...earlier, ...found.map((one) => ({ ...one, name: line(one.name, 200) }))];
    return all.length > 0 ? all : undefined;
  }

  private whatWasSent(outcome: Outcome) {
    if (outcome !== 'unconfirmed' && outcome !== 'cancelled') return [];
    if (this.steps.length === 0) return [msg('remark_nothing_sent')];
    if (outcome === 'cancelled') return [msg('remark_cancelled')];
    return [msg(this.wasSentUnread ? 'remark_sent_unread' : 'remark_sent')];
  }
}
