import { earlyEndLifeMs } from '@/lib/model/early-end';
import { hour, minute } from '@/lib/model/time';
import { closeEnd, isNews, settlingMs } from './ends';
import { restartWindowMs } from './runs';
import {
  type ActorState,
  type Actors,
  type EndedRun,
  type SessionState,
  withIntent,
} from './state';

// How long each thing lasts, and so how long a session is watched and stored.

const keepStoppedLifeMs = 12 * hour;
const refusalShownMs = 10 * minute;
/** By then a reading has shown what the app's Stop, or a prompt, has led to. */
const requestLifeMs = minute;

function expireEnd(state: ActorState, run: EndedRun, now: number) {
  const isOver = run.offer ? now > run.offer.until : isNews(run) && now - run.at > earlyEndLifeMs;
  if (isOver) return closeEnd(state, run, now);
  const { restart } = run;
  if (!restart || now - restart.at <= refusalShownMs) return state;
  return { ...state, run: { ...run, restart: { ...restart, isDismissed: true } } };
}

export function expire(state: ActorState, now: number, promptedAt = 0): ActorState {
  const { run, intent } = state;
  const { keepStopped, appStop } = intent;
  const isReleased = keepStopped?.prompts
    ? now - promptedAt > requestLifeMs
    : now - (keepStopped?.since ?? now) > keepStoppedLifeMs;
  const next = withIntent(state, {
    keepStopped: isReleased ? undefined : keepStopped,
    appStop: appStop && now - appStop.at <= requestLifeMs ? appStop : undefined,
  });
  return run?.phase === 'ended' ? expireEnd(next, run, now) : next;
}

const isActive = ({ run, trouble, droppedAt }: ActorState) =>
  !droppedAt && (run?.phase === 'running' || trouble !== undefined);

/** Something runs, asks or is about to be continued, as far as is known. */
export const isBusy = ({ actors, journal, countdowns }: SessionState) =>
  journal !== undefined ||
  Object.values(actors).some(isActive) ||
  Object.keys(countdowns).length > 0;

function isUnfinished(state: ActorState, now: number) {
  const { run, intent, droppedAt } = state;
  if (droppedAt) return false;
  if (isActive(state) || intent.keepStopped || intent.tellWhenDone || intent.appStop) return true;
  if (run?.phase !== 'ended') return run !== undefined;
  // It may be a while before a run that starts again is seen.
  const watchedMs = run.stop ? 2 * restartWindowMs : settlingMs;
  const hasNote = run.restart !== undefined && !run.restart.isDismissed;
  const isRecent = run.noticed !== 'found' && now - run.at < watchedMs;
  return isNews(run) || run.offer !== undefined || hasNote || isRecent;
}

/** Whether its server must be polled for it, even with no tab open. */
export const needsWatching = (actors: Actors, now: number) =>
  Object.values(actors).some((state) => isUnfinished(expire(state, now, now), now));

/** Those that still have a bearing on anything. An end that the user caused must never be news. */
export function worthKeeping(actors: Actors, now: number): Actors {
  const matters = (state: ActorState) => {
    const { run, intent } = state;
    const stoppedAt = run?.phase === 'ended' && (run.stop || run.wish) ? run.at : undefined;
    const isRecent = (at: number | undefined) => at !== undefined && now - at < earlyEndLifeMs;
    // A plain end is over too soon to be worth a write.
    return (
      needsWatching({ state }, now + settlingMs) ||
      isRecent(stoppedAt) ||
      isRecent(state.droppedAt) ||
      isRecent(intent.spinAcceptedAt) ||
      isRecent(intent.closedEnd?.at)
    );
  };
  return Object.fromEntries(Object.entries(actors).filter(([, state]) => matters(state)));
}
