import { advance, type BlindSpan, type Clock, judgeStop } from '../session/clock';
import { type Circumstances, diagnose } from '../session/diagnose';
import { findActor, type Session } from '../session/snapshot';
import { isAlarm, type State } from '../session/states';
import type { Journal, Receipt } from '../stop/plan';
import { leadOf } from './lead';
import type { ActorView, Moment, SessionView } from './view';

const timelineLength = 12;

/** All that is remembered of one session. It is JSON, and outlives the worker. */
export interface Dossier {
  clocks: Record<string, Clock>;
  timeline: Moment[];
  journal?: Journal;
  receipt?: Receipt;
  incident?: Incident;
  following?: string;
  followedEnd?: SessionView['followedEnd'];
}

/** One spell of being stuck, or of needing the user. */
export interface Incident {
  state: State;
  /** The last progress before it. Until there is more, a lull in watching doesn't end it. */
  progressAt?: number;
  /** Where auto-stop's countdown starts. */
  countedFrom: number;
  /** Auto-stop has acted on it, or was told not to. */
  spared?: boolean;
}

export type News = 'incident' | 'followed-end' | 'receipt';

export const emptyDossier = (): Dossier => ({ clocks: {}, timeline: [] });

/** `readAt` is absent for what a stream told, which is no proof that a Stop was ignored. */
export function windClocks(dossier: Dossier, session: Session, now: number, readAt?: number) {
  const wound: [string, Clock][] = [];
  for (const actor of session.actors) {
    if (actor.phase !== 'running') continue;
    const clock = advance(dossier.clocks[actor.id], actor, now);
    wound.push([actor.id, readAt === undefined ? clock : judgeStop(clock, readAt)]);
  }
  dossier.clocks = Object.fromEntries(wound);
}

export function examineActors(
  { clocks }: Dossier,
  session: Session,
  circumstances: { now: number; blind: BlindSpan[]; limitsFor: Circumstances['limitsFor'] },
): ActorView[] {
  return session.actors.map((actor) => ({
    ...actor,
    finding: diagnose(actor, { ...circumstances, clock: clocks[actor.id] }),
  }));
}

/** A receipt is about one run, and goes when the next begins or when its plea is moot. */
function isOutdated({ order, outcome }: Receipt, session: Session) {
  const actor = findActor(session, order.actorId);
  if (actor?.phase !== 'running') {
    const wasAboutRun = order.action === 'stop' || order.action === 'skip';
    return outcome === 'needs-consent' || (outcome === 'still-running' && wasAboutRun);
  }
  if (outcome === 'superseded') return false;
  return actor.runId !== order.runId || (order.action === 'stop' && outcome === 'settled');
}

/** Writes a session's present state into its dossier, and returns what is new in it. */
export function chronicle(dossier: Dossier, session: Session, actors: ActorView[], now: number) {
  const news: News[] = [];
  const lead = leadOf({ actors });
  const { state, call } = lead.finding;
  const last = dossier.timeline.at(-1);
  const isNoteworthy = last ? last.state !== state || last.tool !== call?.tool : state !== 'idle';
  if (isNoteworthy) {
    const moment = { at: now, state, tool: call?.tool };
    dossier.timeline = [...dossier.timeline, moment].slice(-timelineLength);
  }

  const progressAt = dossier.clocks[lead.id]?.progressAt;
  const isLull =
    (state === 'working' || state === 'slow') &&
    dossier.incident?.state === 'stuck' &&
    dossier.incident.progressAt === progressAt;
  if (!isAlarm(state) && !isLull) dossier.incident = undefined;
  else if (isAlarm(state) && dossier.incident?.state !== state) {
    dossier.incident = { state, progressAt, countedFrom: now };
    news.push('incident');
  }

  if (dossier.following && findActor(session, dossier.following)?.phase !== 'running') {
    dossier.followedEnd = { actorId: dossier.following, at: now };
    dossier.following = undefined;
    news.push('followed-end');
  }
  if (dossier.receipt && isOutdated(dossier.receipt, session)) dossier.receipt = undefined;
  return news;
}
