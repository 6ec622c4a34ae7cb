import { sanitize } from '@/lib/model/sanitize';
import { findActor, idleActor } from '@/lib/model/snapshot';
import { hour } from '@/lib/model/time';
import type { Context, Event } from './events';
import { worthKeeping } from './lifetime';
import { hasGap, hasLongGap, isOutdated, observe, observeFailure } from './observation';
import { hasExpired } from './receipts';
import { followActor } from './runs';
import { newActor, newSession, type SessionState } from './state';

// What the server says of a session, or fails to.

/** By then it was most likely deleted. */
const unreadableLifeMs = 12 * hour;

export function takeReading(
  state: SessionState,
  event: Extract<Event, { type: 'reading' }>,
  context: Context,
): SessionState {
  const { seen, journal, promptedAt } = state;
  const { now } = context;
  const { read } = event;
  const session = sanitize(event.session);
  if (isOutdated(seen, session, read)) return state;
  if (session.failure) {
    const isGone = now - (seen.failingSince ?? now) >= unreadableLifeMs;
    const kept = isGone ? newSession() : state;
    return { ...kept, seen: observeFailure(kept.seen, session, now) };
  }

  const gaps = { hasGap: hasGap(seen, now), hasLongGap: hasLongGap(seen, now) };
  const isUnderWay = journal && (!journal.policy || journal.steps.length > 0);
  // An answer lets the run go on, and explains no end.
  const actedOn = isUnderWay && journal.request.action !== 'answer' && journal.request.actorId;
  const ids = new Set([...session.actors.map(({ id }) => id), ...Object.keys(state.actors)]);
  const actors = [...ids].map((id) => {
    const countdown = state.countdowns[id];
    const reading = {
      ...context,
      ...gaps,
      read,
      promptedAt: promptedAt[id] ?? Number.NEGATIVE_INFINITY,
      seenAt: seen.at ?? now,
      actor: findActor(session, id) ?? idleActor(id, 'finished'),
      before: seen.snapshot && findActor(seen.snapshot, id),
      continuesAt: countdown?.phase === 'ended' ? countdown.dueAt : undefined,
      isActedOn: actedOn === id,
    };
    return [id, followActor(state.actors[id] ?? newActor(), reading)];
  });
  return { ...state, actors: Object.fromEntries(actors), seen: observe(seen, session, read, now) };
}

/** A receipt stays for a while, for a tab that comes back to its session. */
export function takeAbsence(
  state: SessionState,
  { polledAt, wasWanted }: Extract<Event, { type: 'absent' }>,
  now: number,
): SessionState {
  const { actors, seen, journal, receipt, promptedAt } = state;
  if (journal || Math.max(seen.readAt ?? 0, ...Object.values(promptedAt)) > polledAt) return state;
  const keepsReceipt = receipt && !receipt.consent && !hasExpired(receipt, now);
  const kept = newSession(wasWanted ? {} : worthKeeping(actors, now));
  return { ...kept, receipt: keepsReceipt ? receipt : undefined };
}
