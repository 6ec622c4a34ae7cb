import { type Actor, family, type Offer, type Session } from '../../../session/snapshot';
import { text } from '../../../text';
import { pathOf } from '../paths';
import type { SessionInfo } from '../schema';
import { callOf, type Outlook, runningActor } from './running-actor';

/** Closing a call and clearing a request are separate actions, as only the first can do harm. */
const repairs = {
  calls: {
    action: 'repair',
    label: text('action_repair'),
    warning: text('opencode_repair_warning'),
  },
  requests: {
    action: 'clear',
    label: text('action_repair'),
    warning: text('opencode_clear_warning'),
  },
} satisfies Record<string, Offer>;

function notesOn(actor: Actor) {
  const members = family(actor);
  const isUnheard = members.some(({ progress }) => progress.observedAt !== undefined);
  return [
    ...(isUnheard ? [text('opencode_no_stream')] : []),
    ...(members.length > 1 ? [text('opencode_skip_subagent')] : []),
  ];
}

function actorOf(outlook: Outlook, info: SessionInfo): Actor {
  const { runs } = outlook;
  const { id } = info;
  const offers = runs.leftRequests(id).length > 0 ? [repairs.requests] : [];
  if (runs.isRunning(id)) {
    const actor = runningActor(outlook, info, []);
    return { ...actor, offers, notes: notesOn(actor) };
  }

  const calls = runs
    .orphans(id)
    .map((part) => callOf(outlook, part))
    .reverse();
  if (calls.length > 0)
    return { id, phase: 'interrupted', calls, progress: {}, offers: [repairs.calls] };
  return { id, phase: offers.length > 0 ? 'interrupted' : 'idle', calls, progress: {}, offers };
}

export const sessionOf = (outlook: Outlook, info: SessionInfo): Session => ({
  id: info.id,
  title: info.title,
  path: pathOf(outlook.server.origin, info.id),
  actors: [actorOf(outlook, info)],
});

/** For a session that was deleted, or that can't be read. */
export const unknownSession = (origin: string, id: string): Session => ({
  id,
  title: id,
  path: pathOf(origin, id),
  actors: [{ id, phase: 'idle', calls: [], progress: {} }],
});
