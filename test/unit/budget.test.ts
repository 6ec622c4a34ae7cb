import { describe, expect, test } from 'vitest';
import { elapsedMs } from '@/lib/model/budget';
import { hour, minute, second } from '@/lib/model/time';
import { budgetOn } from '@/lib/storage/settings';
import { actor, call, session } from './support/snapshots.ts';
import { Supervised } from './support/supervised.ts';

const carriesOn = { autoStopMs: 10 * second, carriesOn: true };
const question = { text: 'Allow?' };
const atRest = { phase: 'idle', calls: [] };
const died = { ...atRest, earlyEnd: { kind: 'empty', id: 'end 1' } };

class Budgeted extends Supervised {
  /** Six seconds later, a busy run is read, and inspected if that is due. */
  reads(totals, more = {}) {
    const at = this.now + 6 * second;
    const snapshot = session({ progress: { at }, totals: { startedAt: 0, ...totals }, ...more });
    this.watch(at, at, snapshot);
    return this;
  }

  readsFor(ms, totals, more?) {
    for (const end = this.now + ms; this.now < end; ) this.reads(totals, more);
    return this;
  }

  /** The stop under way works. */
  stops(totals, more = {}) {
    this.send({ type: 'journal', journal: { ...this.state.journal, steps: [{ id: 'abort' }] } });
    this.poll(session({ ...atRest, totals, ...more }));
    this.finish('settled');
    return this;
  }

  restarted(afterMs) {
    const next = new Budgeted(this.rules, this.revived(true).state);
    next.now = this.now + afterMs;
    return next;
  }

  get policy() {
    return this.state.journal?.policy;
  }

  get totals() {
    return this.view.actors[0].taskTotals;
  }

  get minutes() {
    return elapsedMs(this.totals, this.now) / minute;
  }
}

const within = (budget, rules?) => new Budgeted({ budget, ...rules });
const stoppedAtFive = (rules?) =>
  within({ costUsd: 5 }, rules).reads({ cost: 5 }).stops({ cost: 5 });

test("a site's figures come before the overall ones, each by itself", () => {
  const sites = { here: { budget: { costUsd: 1, minutes: undefined } } };
  const settings = { budget: { costUsd: 5, minutes: 30 }, sites };
  expect(budgetOn(settings, 'here')).toEqual({ costUsd: 1, minutes: 30 });
  expect(budgetOn(settings, 'there')).toEqual(settings.budget);
});

describe('a budget', () => {
  test.each([
    [{ costUsd: 1 }, 'cost', [0.79, 0.8, 0.99, 0.9999999999999999]],
    [{ tokens: 1000 }, 'tokens', [799, 800, 999, 1000]],
    [{ subagents: 5 }, 'subagents', [3, 4, 5, 6]],
  ])('of %j warns once, and stops at its end', (budget, figure, values) => {
    const it = within(budget, { isCapped: true });
    const seen = values.map((value) => [it.reads({ [figure]: value }).policy, ...it.notices()]);
    expect(seen).toEqual([[undefined], [undefined, 'near-budget'], [undefined], ['budget']]);
  });

  test('that has stopped a run says so once, and offers a Continue that it never sends', () => {
    const ending = { cost: 5 };
    const it = within({ costUsd: 5 }, carriesOn).reads(ending).stops(ending, died);
    it.readsFor(10 * minute, ending, died);
    expect(it.effects.map(({ type, kind }) => (kind ? `${type} ${kind}` : type))).toEqual([
      'act',
      'entry',
      'notice over-budget',
      'need over-budget',
    ]);
    expect(it.effects[0].counts).toBe(false);
    expect(it.view).toMatchObject({
      state: 'failed',
      actors: [{ diagnosis: { reason: 'over-budget' } }],
      continueOffer: { fault: { kind: 'over-budget' } },
    });
    const later = it.restarted(hour).reads(ending, atRest);
    expect([later.view.state, later.notices()]).toEqual(['failed', []]);
    expect([later.send({ type: 'dismiss' }), later.view.continueOffer]).toEqual([
      'idle',
      undefined,
    ]);
  });

  test.each(['run 2', 'run 1'])('is granted again by Continue, which the app calls %s', (runId) => {
    const it = stoppedAtFive();
    const request = { action: 'continue', sessionId: 's', actorId: 's', input: 'Go on' };
    it.send({ type: 'request', request: { ...request, offerId: it.view.continueOffer.id } });
    it.finish('settled');
    it.reads({ cost: 5 }, atRest);
    const from = runId === 'run 1' ? 5 : 0;
    expect(it.reads({ cost: from + 4.5 }, { runId }).policy).toBeUndefined();
    expect(it.reads({ cost: from + 5 }, { runId }).policy).toBe('budget');
  });

  test('leaves alone a run that ends by itself with its last step, and the next prompt', () => {
    const it = within({ costUsd: 5 }).reads({ cost: 1 }).reads({ cost: 9 }, atRest);
    expect([it.view.state, it.notices()]).toEqual(['idle', []]);
    expect(it.reads({ cost: 1 }, { runId: 'run 2' }).policy).toBeUndefined();
  });

  test('covers automatic Continues, across a restart', () => {
    const first = within({ costUsd: 5 }, carriesOn).reads({ cost: 3, steps: 3 });
    while (!first.policy) first.reads({ cost: 3, steps: 4 }, died);
    first.finish('settled');
    first.reads({ cost: 1, steps: 1 }, { runId: 'run 2' });
    expect([first.totals, first.policy]).toMatchObject([{ cost: 4, steps: 5 }, undefined]);
    expect(first.restarted(hour).reads({ cost: 2 }, { runId: 'run 2' }).policy).toBe('budget');
  });

  test('that is used up keeps an early end from being continued', () => {
    const it = within({ costUsd: 5 }, carriesOn).reads({ cost: 3 });
    it.readsFor(minute, { cost: 6 }, died);
    expect([it.policy, it.view.autoAction, it.notices()]).toEqual([
      undefined,
      undefined,
      ['ended-early'],
    ]);
  });

  test('stops a run that undoes its stop, and tells of that no more', () => {
    const it = stoppedAtFive();
    it.notices();
    expect(it.reads({ cost: 0, startedAt: it.now }, { runId: 'run 2' }).policy).toBe('budget');
    it.stops({ cost: 0 }, { runId: 'run 2' });
    expect([it.view.state, it.notices()]).toEqual(['failed', []]);
  });

  test("does not stop the user's own prompt straight after its stop", () => {
    const it = stoppedAtFive();
    it.send({ type: 'app-prompt', actorId: 's', at: it.now + 1 });
    expect(it.reads({ cost: 1 }, { runId: 'run 2' }).policy).toBeUndefined();
  });

  test('holds after Cancel auto-stop, but not after a Cancel of its own stop', () => {
    const it = within({ costUsd: 5 }).reads({ cost: 1 });
    it.send({ type: 'cancel-auto-stop', actorId: 's' });
    expect([it.reads({ cost: 5 }).policy, it.take('cancel')]).toEqual(['budget', []]);
    it.finish('cancelled', []);
    expect(it.readsFor(minute, { cost: 9 }).policy).toBeUndefined();
  });

  test('tries a stop that fails three times, and then tells the user', () => {
    const it = within({ costUsd: 5 });
    let stops = 0;
    for (; it.reads({ cost: 5 }).policy && stops < 9; stops++) it.finish('still-running');
    expect([stops, it.notices().filter((kind) => kind !== 'stuck')]).toEqual([
      3,
      ['action-failed'],
    ]);
  });

  test('loses nothing by a stop: it tells the user, and stops once nothing would be lost', () => {
    const stopWarning = { text: { key: 'images', args: [] }, isLoss: true };
    const it = within({ costUsd: 5 }).readsFor(minute, { cost: 5 }, { stopWarning });
    expect([it.policy, it.notices()]).toEqual([undefined, ['over-budget-running']]);
    expect(it.reads({ cost: 5 }).policy).toBe('budget');
  });

  test('lets a question wait, and the allowed call run, and stops at the next step', () => {
    const it = within({ costUsd: 5 }).reads({ cost: 1 }).readsFor(hour, { cost: 6 }, { question });
    expect(it.readsFor(minute, { cost: 6 }).policy).toBeUndefined();
    expect(it.reads({ cost: 6.1 }).policy).toBe('budget');
  });

  test("does not let one subagent's question cover another's spending", () => {
    const asks = call({ child: actor({ question }) });
    expect(within({ costUsd: 5 }).reads({ cost: 6 }, { calls: [asks] }).policy).toBeUndefined();
    const calls = [asks, call({ id: 'c2', child: actor() })];
    expect(within({ costUsd: 5 }).reads({ cost: 6 }, { calls }).policy).toBe('budget');
  });

  test('applies to the run under way when it is set, and warns anew when it is raised', () => {
    const it = within({}).reads({ cost: 4 });
    const under = (costUsd, cost) => {
      it.rules.budget = { costUsd };
      return [it.reads({ cost }).policy, ...it.notices()];
    };
    expect([under(5, 4), under(10, 6), under(10, 8), under(2, 8)]).toEqual([
      [undefined, 'near-budget'],
      [undefined],
      [undefined, 'near-budget'],
      ['budget'],
    ]);
  });

  test('says when the model has no price, and goes by its other figures', () => {
    const it = within({ costUsd: 5, tokens: 1000 });
    const levels = (totals) => it.reads(totals).view.actors[0].limits.map(({ level }) => level);
    expect(levels({ steps: 0, cost: 0, tokens: 0 })).toEqual(['within', 'within']);
    expect(levels({ steps: 1, cost: 0, tokens: 1000 })).toEqual(['uncounted', 'over']);
  });

  test("gives a stuck run's Continue the prompt for what it was stuck on", () => {
    const it = within({ minutes: 6 });
    it.watch(0, 6 * minute);
    expect(it.state.journal).toMatchObject({ policy: 'budget', fault: { kind: 'hang' } });
  });
});

describe("a task's time", () => {
  test('leaves out the wait for the user', () => {
    const it = within({ minutes: 2 }).readsFor(minute, {}).readsFor(hour, {}, { question });
    expect([it.readsFor(48 * second, {}).policy, it.minutes]).toEqual([undefined, 1.8]);
    expect(it.readsFor(12 * second, {}).policy).toBe('budget');
  });

  test('leaves out a wait that began before it was seen', () => {
    const it = within({ minutes: 2 });
    it.now = 8 * hour;
    it.reads({}, { question: { ...question, askedAt: minute } });
    expect([it.reads({}).policy, it.minutes]).toEqual([undefined, 1]);
  });

  test.each([
    ['leaves out a sleep that the run shared', 11, undefined],
    ['counts a sleep through which the run worked', 300, 'budget'],
  ])('%s', (_, steps, policy) => {
    const it = within({ minutes: 60 }).readsFor(minute, { steps: 10 });
    it.now += 8 * hour;
    expect(it.reads({ steps }).policy).toBe(policy);
  });

  test('goes on while the browser is closed', () => {
    expect(within({ minutes: 60 }).reads({}).restarted(hour).reads({}).policy).toBe('budget');
  });

  test("begins no sooner than the last reading at rest, whatever the app's clock says", () => {
    const it = within({ minutes: 5 }).readsFor(hour, {}, atRest);
    expect([it.reads({}, { runId: 'run 2' }).policy, it.minutes]).toEqual([undefined, 0.1]);
  });

  test('is "at least" until the start is known', () => {
    const it = within({});
    it.now = hour;
    expect([it.reads({ startedAt: undefined }).totals.isPartial, it.minutes]).toEqual([true, 0]);
    expect([it.reads({}).totals.isPartial, it.minutes]).toEqual([undefined, 60.2]);
  });
});

describe("a task's figures", () => {
  test('do not fall when less can be read after a restart, nor count anything twice', () => {
    const it = within({ costUsd: 5 }).reads({ cost: 4 }).restarted(minute);
    expect(it.reads({ cost: 1, isPartial: true }).totals).toMatchObject({
      cost: 4,
      isPartial: true,
    });
    expect([it.reads({ cost: 4.5 }).totals.cost, it.totals.isPartial]).toEqual([4.5, undefined]);
  });

  test("are not the previous run's for longer than the app shows those", () => {
    const it = within({}).reads({ cost: 4 }, { runId: undefined });
    expect(it.reads({ cost: 1 }, { runId: undefined }).totals.cost).toBe(1);
  });

  test('leave out what the session had used before, where the app counts only that', () => {
    const isOfSession = true;
    const watched = within({ costUsd: 5 }).reads({ cost: 20, isOfSession }, atRest);
    watched.reads({ cost: 21, isOfSession }, { runId: 'run 2' });
    expect([watched.totals.cost, watched.totals.isPartial]).toEqual([1, undefined]);

    const late = within({ costUsd: 5 }).reads({ cost: 21, isOfSession });
    expect(late.reads({ cost: 22, isOfSession }).totals).toMatchObject({
      cost: 1,
      isPartial: true,
    });
    expect(late.reads({ cost: 26, isOfSession }).policy).toBe('budget');
  });
});
