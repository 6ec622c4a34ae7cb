import { pathOf } from '@/lib/backends/kit/opencode/paths';
import { msg } from '@/lib/model/message';
import {
  type Actor,
  idleActor,
  type Offer,
  type Session,
  withSubagents,
} from '@/lib/model/snapshot';
import type { SessionInfo } from '../schema';
import { earlyEndOf } from './early-end';
import { callOf, runningActor, type SnapshotContext } from './running-actor';
import { hasQueuedPrompt, lastRunId } from './transcript';

/** Closing a call and clearing a request are separate actions, as only the first can do harm. */
const repairs = {
  calls: {
    action: 'repair',
    label: msg('action_repair'),
    warning: msg('opencode_repair_warning'),
  },
  requests: {
    action: 'clear',
    label: msg('action_repair'),
    warning: msg('opencode_clear_warning'),
  },
} satisfies Record<string, Offer>;

function notesOn({ runs, coverage }: SnapshotContext, actor: Actor, directory: string) {
  const members = withSubagents(actor);
  const isUnseen = members.some(({ progress }) => progress.observedAt !== undefined);
  return [
    ...(isUnseen && coverage.isBlind ? [msg('opencode_no_stream')] : []),
    ...(runs.cache.unreadRequests.has(directory) ? [msg('opencode_no_requests')] : []),
    ...(members.length > 1 ? [msg('opencode_skip_subagent')] : []),
  ];
}

function stopWarningOf({ runs }: SnapshotContext, { id, runId, calls }: Actor) {
  if (!hasQueuedPrompt(runs.tail(id), runId)) return undefined;
  // OpenCode stops a subagent first, and its parent takes up the prompt before it is stopped too.
  const mayBegin = calls.some(({ child }) => child);
  return { text: msg(mayBegin ? 'opencode_queued_may_begin' : 'opencode_queued_warning') };
}

function actorOf(context: SnapshotContext, info: SessionInfo): Actor {
  const { runs } = context;
  const { id } = info;
  const offers = runs.leftRequests(id).length > 0 ? [repairs.requests] : [];
  if (runs.isRunning(id)) {
    const actor = runningActor(context, info, []);
    const notes = notesOn(context, actor, info.directory);
    return { ...actor, offers, notes, stopWarning: stopWarningOf(context, actor) };
  }

  const calls = runs
    .orphans(id)
    .map((part) => callOf(context, part))
    .reverse();
  const actor = {
    ...idleActor(id, calls.length + offers.length > 0 ? 'interrupted' : 'idle'),
    runId: lastRunId(runs.tail(id)),
    // A subagent's end is its parent's to deal with.
    earlyEnd: info.parentID ? undefined : earlyEndOf(context, id),
  };
  return { ...actor, calls, offers: calls.length > 0 ? [repairs.calls] : offers };
}

export const sessionOf = (context: SnapshotContext, info: SessionInfo): Session => ({
  id: info.id,
  title: info.title || info.id,
  path: pathOf(context.http.origin, info.id, info.directory),
  actors: [actorOf(context, info)],
});
