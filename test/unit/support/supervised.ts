import { second } from '@/lib/model/time';
import { worthKeeping } from '@/lib/supervisor/lifetime';
import { newSession } from '@/lib/supervisor/state';
import { step } from '@/lib/supervisor/step';
import { session, thresholdsFor } from './snapshots.ts';

export const asStored = (value) => JSON.parse(JSON.stringify(value));
const defaults = {
  ...{ thresholdsFor, carriesOn: false, isCapped: false, staggerMs: 0, resumesFrom: 0 },
  ...{ canContinue: true, seesPrompts: true, translate: ({ key }) => key },
};

/** One session, with a clock that the test moves. */
export class Supervised {
  now = 0;
  view;
  wake;
  readonly effects = [];

  constructor(
    readonly rules = {},
    public state = newSession(),
  ) {}

  send(event, now = this.now) {
    const { state, view, wake, effects } = step(this.state, event, {
      ...defaults,
      ...this.rules,
      now,
    });
    Object.assign(this, { state, view, wake, now });
    this.effects.push(...effects);
    return view?.state;
  }

  poll(snapshot, startedAt = this.now) {
    return this.send({ type: 'reading', session: snapshot, read: { startedAt } });
  }

  inspect(snapshot, startedAt = this.now) {
    return this.send({
      type: 'reading',
      session: snapshot,
      read: { startedAt, isInspection: true },
    });
  }

  /** Polls every 6 s, from one time to another, and inspects the session when that is due. */
  watch(from, to = from, snapshot = session()) {
    for (this.now = from; ; this.now += 6 * second) {
      this.poll(snapshot);
      if (this.wake?.at <= this.now) this.inspect(snapshot);
      if (this.now + 6 * second > to) return this.view.state;
    }
  }

  pressStop(at, graceMs = 3 * second) {
    this.send({ type: 'app-stop', actorId: 's', stop: { at, arrivedAt: at, dueAt: at + graceMs } });
  }

  /** Carries the action under way through, with these steps. */
  finish(outcome, steps = [{ id: 'abort' }], more = {}) {
    const journal = { ...this.state.journal, steps };
    this.send({ type: 'journal', journal });
    this.send({ type: 'receipt', receipt: { ...journal, outcome, endedAt: this.now, ...more } });
  }

  /** Takes the effects of one type that have come up since the last call. */
  take(type) {
    return this.effects.splice(0).filter((effect) => effect.type === type);
  }

  notices() {
    return this.take('notice').map(({ kind }) => kind);
  }

  /** The same after the end of the worker, or with `isRestart`, of the browser. */
  revived(isRestart = false) {
    const { state, rules, now } = this;
    const kept = isRestart ? newSession(worthKeeping(state.actors, now)) : state;
    return new Supervised(rules, asStored(kept));
  }
}
