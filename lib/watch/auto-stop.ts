import { type BlindSpan, watchedBetween } from '../session/clock';
import { hour, second } from '../time';
import type { Dossier } from './dossier';
import { stopTargetOf } from './lead';
import type { ActorView } from './view';

export const autoStopsPerHour = 3;

interface Situation {
  afterS: number | undefined;
  dossier: Dossier;
  actors: ActorView[];
  blind: BlindSpan[];
  /** When auto-stop last acted on this server. */
  earlier: number[];
  now: number;
}

/** When auto-stop will act on a session, if it will. */
export function autoStopTime({ afterS, dossier, actors, blind, earlier, now }: Situation) {
  const { incident, journal } = dossier;
  if (afterS === undefined || incident?.state !== 'stuck' || incident.spared || journal) return;
  if (stopTargetOf({ actors })?.finding.state !== 'stuck') return;
  if (earlier.filter((at) => now - at < hour).length >= autoStopsPerHour) return;
  return now + afterS * second - watchedBetween(incident.countedFrom, now, blind);
}
