import { isSameRun } from '../session/clock';
import { findActor, type Session } from '../session/snapshot';
import { delay, second } from '../time';
import { type Trouble, troubleOf } from '../transport/trouble';
import type { Journal, Outcome, Plan, Receipt, Step, StepRecord } from './plan';

/** How long a server that can't be read is given to come back before a stop gives up. */
const outageMs = 5 * second;
/** No step is sent on an older reading: a newer run may have begun. */
const freshMs = 100;
/** Straight after a step, the server and the machine are left to the app's own page. */
const leastPauseMs = 100;

export interface Ground {
  /** A fresh reading of the order's session. It must end in bounded time. */
  read(): Promise<Session>;
  plan(session: Session): Plan;
  save(journal: Journal): Promise<void>;
}

type Verdict = { outcome: Outcome; trouble?: Trouble };

export const unconfirmed = (journal: Journal, error: unknown): Receipt => ({
  ...journal,
  outcome: 'unconfirmed',
  trouble: troubleOf(error),
  remarks: [],
  endedAt: Date.now(),
});

/** Carries out an order, or what is left of it, and says truthfully how it ended. */
export async function climb(journal: Journal, ground: Ground): Promise<Receipt> {
  let session: Session;
  try {
    session = await ground.read();
  } catch (error) {
    return unconfirmed(journal, error);
  }
  return new Ladder(journal, ground.plan(session), ground).climb(session);
}

const applies = async (step: Step) =>
  step.applies ? step.applies(AbortSignal.timeout(step.deadlineMs)) : true;

class Ladder {
  private readonly steps: StepRecord[];
  private judgedAt = 0;

  constructor(
    private readonly journal: Journal,
    private readonly plan: Plan,
    private readonly ground: Ground,
  ) {
    this.steps = [...journal.steps];
  }

  async climb(session: Session): Promise<Receipt> {
    let verdict = this.judge(session);
    // An earlier worker sent this step, and was ended before it saw the effect.
    const cutShort = this.steps.find(({ tookMs }) => tookMs === undefined);

    for (const step of this.plan.steps) {
      if (this.isPointless(step, verdict)) continue;
      if (this.steps.some(({ id }) => id === step.id)) {
        if (step.id === cutShort?.id) verdict ??= await this.verify(step, Promise.resolve());
        continue;
      }
      try {
        // Asking changes nothing, so one dropped request need not end the stop.
        if (!(await applies(step).catch(() => applies(step)))) continue;
        if (Date.now() - this.judgedAt > freshMs) verdict ??= this.judge(await this.ground.read());
      } catch (error) {
        verdict ??= { outcome: 'unconfirmed', trouble: troubleOf(error) };
      }
      if (this.isPointless(step, verdict)) continue;
      if (step.consent && !this.journal.consented) {
        return { ...this.receipt({ outcome: 'needs-consent' }), consent: step.consent };
      }
      const effect = await this.take(step, verdict === undefined);
      verdict ??= effect;
    }
    return this.receipt(verdict ?? { outcome: 'still-running' });
  }

  private isPointless({ always }: Step, verdict: Verdict | undefined) {
    return verdict !== undefined && !(always && this.steps.length > 0);
  }

  private judge(session: Session): Verdict | undefined {
    this.judgedAt = Date.now();
    if (this.plan.reached(session)) {
      return { outcome: this.steps.length > 0 ? 'settled' : 'already-idle' };
    }
    const { actorId, runId } = this.journal.order;
    const isSuperseded = !isSameRun(runId, findActor(session, actorId)?.runId);
    return isSuperseded ? { outcome: 'superseded' } : undefined;
  }

  private async take(step: Step, isOpen: boolean) {
    const record: StepRecord = { id: step.id, label: step.label, startedAt: Date.now() };
    this.steps.push(record);
    await this.ground.save({ ...this.journal, steps: this.steps });

    const signal = AbortSignal.timeout(step.deadlineMs);
    const expiry = new Promise((_, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
    });
    const attempt = Promise.race([expiry, step.run(signal)]).catch((error) => {
      record.trouble = troubleOf(error);
    });
    const verdict = isOpen ? await this.verify(step, attempt) : undefined;
    if (!verdict) await attempt;
    record.tookMs = Date.now() - record.startedAt;
    return verdict;
  }

  /** Reads the status while the request is out too: one that never returns may still have worked. */
  private async verify({ verifyMs }: Step, attempt: Promise<unknown>) {
    if (verifyMs === undefined) return undefined;
    const startedAt = Date.now();
    let overAt: number | undefined;
    const answered = attempt.then(() => {
      overAt = Date.now();
    });
    const over = Promise.all([answered, delay(leastPauseMs)]);

    for (;;) {
      const pause = delay(Math.min(2 * second, leastPauseMs + (Date.now() - startedAt) / 5));
      await (overAt === undefined ? Promise.race([pause, over]) : pause);
      const sinceOverMs = overAt === undefined ? -1 : Date.now() - overAt;
      try {
        const verdict = this.judge(await this.ground.read());
        if (verdict || sinceOverMs >= verifyMs) return verdict;
      } catch (error) {
        if (sinceOverMs < Math.max(verifyMs, outageMs)) continue;
        return { outcome: 'unconfirmed', trouble: troubleOf(error) } satisfies Verdict;
      }
    }
  }

  private receipt(verdict: Verdict): Receipt {
    const { steps, plan } = this;
    return {
      ...this.journal,
      ...verdict,
      steps: structuredClone(steps),
      endedAt: Date.now(),
      headline: verdict.outcome === 'settled' ? plan.done : undefined,
      remarks: plan.remarks?.(verdict.outcome, steps) ?? [],
    };
  }
}
