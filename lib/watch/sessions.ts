import { rescuesPerHour } from '@/lib/model/action';
import type { Session } from '@/lib/model/snapshot';
import { hour, second } from '@/lib/model/time';
import type { SessionView } from '@/lib/model/views';
import type { Context, Effect, Event } from '@/lib/supervisor/events';
import { isBusy, needsWatching, worthKeeping } from '@/lib/supervisor/lifetime';
import { type Actors, newSession, type SessionState } from '@/lib/supervisor/state';
import { type Step, step } from '@/lib/supervisor/step';

export interface SessionsDeps {
  context(): Omit<Context, 'now' | 'isCapped' | 'resumesFrom'>;
  /** `view` is the session as it was when the effect arose. */
  onEffect(effect: Effect, sessionId: string, view: SessionView | undefined): void;
  onChange(): void;
}

/** What outlives the worker. */
export interface SavedSessions {
  states: [string, SessionState][];
  autoStops: number[];
}

/** What outlives the watcher, and the browser: ids, times and counts only. */
export interface StoredSessions {
  sessions: Record<string, Actors>;
  /** When Carry on acted, within the last hour. */
  autoStops: number[];
}

export const fromStored = ({ sessions, autoStops }: StoredSessions): SavedSessions => ({
  states: Object.entries(sessions).map(([id, actors]) => [id, newSession(actors)]),
  autoStops,
});

/** Between the Continues of sessions that have waited for a limit. */
const resumeGapMs = 4 * second;

const isEmpty = (record: object) => Object.keys(record).length === 0;

/** Holds the state of one server's sessions, and feeds their events to `step`. */
export class Sessions {
  private readonly steps = new Map<string, Step>();
  private autoStops: number[];
  private resumesFrom = 0;

  constructor(
    private readonly deps: SessionsDeps,
    saved?: SavedSessions,
  ) {
    this.autoStops = saved?.autoStops ?? [];
    for (const [id, state] of saved?.states ?? []) this.steps.set(id, { state, effects: [] });
  }

  dispatch(id: string, event: Event) {
    const { resumesFrom } = this;
    const isCapped = this.recentAutoStops().length >= rescuesPerHour;
    const context = { ...this.deps.context(), now: Date.now(), isCapped, resumesFrom };
    const next = step(this.state(id) ?? newSession(), event, context);
    const { state, view, effects } = next;
    const isForgotten =
      event.type === 'absent' && !view && !state.receipt && isEmpty(state.promptedAt);
    if (isForgotten && isEmpty(state.actors)) this.steps.delete(id);
    else this.steps.set(id, next);

    for (const effect of effects) this.deps.onEffect(effect, id, view);
    const act = effects.find((effect) => effect.type === 'act');
    if (act?.journal.policy) {
      if (act.counts) this.autoStops = [...this.recentAutoStops(), Date.now()];
      if (act.journal.fault?.kind === 'refused') this.resumesFrom = Date.now() + resumeGapMs;
      this.dispatchToAll({ type: 'tick' });
    }
    this.deps.onChange();
  }

  dispatchToAll(event: Event) {
    for (const id of [...this.steps.keys()]) this.dispatch(id, event);
  }

  /** Takes a poll of the whole server, which had asked for `wanted`. */
  takePoll(sessions: Session[], wanted: string[], startedAt: number) {
    const present = new Set(sessions.map(({ id }) => id));
    for (const session of sessions) {
      this.dispatch(session.id, { type: 'reading', session, read: { startedAt } });
    }
    for (const [id, { state }] of [...this.steps]) {
      const wasWanted = wanted.includes(id);
      // One that has come up since the poll began is asked for next time.
      if (present.has(id) || (!wasWanted && needsWatching(state.actors, Date.now()))) continue;
      this.dispatch(id, { type: 'absent', polledAt: startedAt, wasWanted });
    }
  }

  state(id: string) {
    return this.steps.get(id)?.state;
  }

  view(id: string) {
    return this.steps.get(id)?.view;
  }

  views() {
    return [...this.steps.values()].flatMap(({ view }) => view ?? []);
  }

  journals() {
    return [...this.steps.values()].flatMap(({ state }) => state.journal ?? []);
  }

  hasTrouble(id: string) {
    return Object.values(this.state(id)?.actors ?? {}).some(({ trouble }) => trouble);
  }

  needOf(id: string, actorId: string) {
    return this.state(id)?.actors[actorId]?.need;
  }

  get isBusy() {
    return [...this.steps.values()].some(({ state }) => isBusy(state));
  }

  inspectionsDue() {
    return [...this.steps].flatMap(([id, { wake }]) => (wake ? { id, ...wake } : []));
  }

  /** The sessions to poll whether or not a tab shows them, nearest a threshold first. */
  unfinished() {
    const dueAt = ({ wake }: Step) => wake?.at ?? Number.MAX_SAFE_INTEGER;
    return [...this.steps]
      .filter(([, { state }]) => state.journal || needsWatching(state.actors, Date.now()))
      .sort(([, a], [, b]) => dueAt(a) - dueAt(b))
      .map(([id]) => id);
  }

  save(): SavedSessions {
    const { sessions, autoStops } = this.stored();
    const states = [...this.steps]
      .filter(([id, { state }]) => id in sessions || state.journal || state.receipt)
      .map(([id, { state }]): [string, SessionState] => [id, state]);
    return { states, autoStops };
  }

  stored(): StoredSessions {
    const sessions = [...this.steps]
      .map(([id, { state }]) => [id, worthKeeping(state.actors, Date.now())] as const)
      .filter(([, actors]) => !isEmpty(actors));
    return { sessions: Object.fromEntries(sessions), autoStops: this.recentAutoStops() };
  }

  private recentAutoStops() {
    return this.autoStops.filter((at) => Date.now() - at < hour);
  }
}
