import { wholeInput } from '@/lib/backends/kit/forms';
import { Actors, type Run } from '@/lib/backends/kit/opencode/actors';
import { callOf } from '@/lib/backends/kit/opencode/calls';
import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { msg } from '@/lib/model/message';
import { type Actor, type Session, withSubagents } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import type { UserRequest } from '../schema';
import type { Tracker } from '../watch/tracker';
import { callId } from '../watch/turns';
import { backgroundChildren, canEnd, childOf, mcpServerOf } from './links';
import { progressOf } from './progress';

/** A provider may send a call's arguments all at once, and a large file takes minutes. */
const writingThresholds = { slowMs: 5 * minute, stuckMs: 15 * minute };

function questionOf(request: UserRequest, { id: askerId, runningCalls }: Tracker): Run['asks'] {
  const { id } = request;
  if ('action' in request) {
    // Its resources are only parts of a command.
    const { source } = request;
    const call = source && runningCalls.find((it) => it.id === callId(source.messageID, source.id));
    return {
      text: msg('opencode_permission', request.action, request.resources.join(', ')),
      form: id && call ? { id, askerId, text: wholeInput(call.input) } : undefined,
    };
  }
  const { fields, title = '' } = request;
  const text =
    fields.flatMap(({ description, title }) => description ?? title ?? []).join('\n') || title;
  const [first, second] = fields;
  const options = first?.options?.map(({ label }) => label);
  const isSimple = id && !second && first?.key && first.type === 'string' && options?.length;
  return { text, form: isSimple ? { id, askerId, text, options } : undefined };
}

function runOf(session: Tracker, coverage: StreamCoverage, storedAt?: number): Run {
  const { info, transcript, requests, cache } = session;
  const { unwritten, retry } = transcript;
  return {
    ...progressOf(session, coverage, storedAt),
    ...(unwritten && { unwritten, thresholds: writingThresholds }),
    runId: info?.time.busy?.toString(),
    startedAt: cache.local(info?.time.busy),
    retry: retry && { message: retry.error?.message, at: cache.client.http.localTime(retry.at) },
    asks: requests?.[0] && questionOf(requests[0], session),
  };
}

function withSubagentsNotes(actor: Actor): Actor {
  const notes = withSubagents(actor).flatMap(({ notes = [] }) => notes);
  return { ...actor, notes: [...new Map(notes.map((note) => [note.key, note])).values()] };
}

function withEnd(actor: Actor, { info, transcript, isCutOff }: Tracker): Actor {
  const { busy, idle = 0 } = info?.time ?? {};
  // Otherwise the record may be that of a run which began after the list of runs was read.
  const isOver = isCutOff || transcript.hasEnded || idle >= (busy ?? 0);
  const runId = isOver ? busy?.toString() : undefined;
  const { endId: id } = transcript;
  const found = actor.earlyEnd && id ? { ...actor.earlyEnd, id } : undefined;
  // A subagent's end is its parent's to deal with.
  const earlyEnd = info?.parentID
    ? undefined
    : isCutOff
      ? { kind: 'restart' as const, id: runId ?? '' }
      : found;
  if (!isCutOff) return { ...actor, runId, earlyEnd };
  const [calls, notes] = [transcript.openCalls.map(callOf), [msg('opencode2_cut_off')]];
  return { ...actor, phase: 'interrupted', runId, earlyEnd, calls, notes };
}

/** A subagent in the background outlives the run that began it, and so is an actor of its own. */
export function sessionOf(session: Tracker, coverage: StreamCoverage): Session {
  const { id, title, path, cache } = session;
  const actors = new Actors(cache.sessions, coverage, { runOf, childOf, mcpServerOf, canEnd });
  const own = session.isRunning
    ? withSubagentsNotes(actors.running(session))
    : withEnd(actors.atRest(session), session);
  const background = backgroundChildren(session)
    .filter(({ error, transcript }) => transcript.isFollowed && !error)
    .map((child) => {
      const wakesParent = !cache.active.has(child.info?.parentID ?? '');
      const stopWarning = wakesParent ? { text: msg('opencode2_wakes_parent') } : undefined;
      return { ...withSubagentsNotes(actors.running(child, [], true)), stopWarning };
    });
  return { id, title, path, project: session.directory, actors: [own, ...background] };
}
