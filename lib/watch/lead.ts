import { worstOf } from '../session/states';
import type { ActorView, SessionView } from './view';

type WithActors = Pick<SessionView, 'actors'>;

/** The actor that gives a session its state. */
export const leadOf = ({ actors }: WithActors): ActorView =>
  worstOf(actors.map((actor) => ({ actor, state: actor.finding.state }))).actor;

export const runningActors = ({ actors }: WithActors) =>
  actors.filter(({ phase }) => phase === 'running');

/** Whom a one-click stop is for. Undefined if nothing runs, or if the user must choose. */
export function stopTargetOf(session: WithActors) {
  const running = runningActors(session);
  if (running.length <= 1) return running[0];
  for (const state of ['stuck', 'slow']) {
    const suspects = running.filter(({ finding }) => finding.state === state);
    if (suspects.length > 0) return suspects.length === 1 ? suspects[0] : undefined;
  }
  return undefined;
}
