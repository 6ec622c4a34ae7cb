import { digest } from '@/lib/model/digest';
import { failureOf } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { type Actor, idleActor, type Offer, type Session } from '@/lib/model/snapshot';
import { addTotals } from '@/lib/model/totals';
import type { PiWebDetails } from '../details';
import { lastStopOf } from './leftovers';
import type { Server } from './server';
import { stopWarningOf } from './stop-warning';
import type { Transcript } from './transcript';

// Turns what is known of a session into its snapshot, with no request.

export const pathOf = (id: string) => `/?session=${encodeURIComponent(id)}`;

const repair: Offer = {
  action: 'repair',
  label: msg('action_repair'),
  warning: msg('pi_repair_warning'),
};
const stopHeld: Offer = {
  action: 'stop',
  label: msg('pi_stop_held'),
  warning: msg('pi_held_prompt_runs'),
};

function totalsOf({ runs }: Server, { count }: Transcript) {
  if (count.reported) return count.reported;
  const totals = count.totals.sum((id) => {
    const subagent = runs.transcripts.get(id);
    if (subagent?.isMidTurn && !runs.get(id)) count.unseenEnds.add(id);
    else if (subagent) count.unseenEnds.delete(id);
    return subagent?.count.totals;
  }, false);
  return addTotals(totals, { isPartial: count.isPartial || count.unseenEnds.size > 0 });
}

function runningActor(server: Server, id: string, ancestors: string[]): Actor | undefined {
  const { client, runs, companion, sent } = server;
  const [run, reader] = [runs.get(id), runs.reader(id)];
  if (!run || ancestors.includes(id)) return undefined;
  const calls = run.calls().map(({ childId, hidesOutput: _, ...call }) => {
    if (call.tool === 'Agent') run.transcript.count.totals.addSubagent(childId);
    const child = childId ? runningActor(server, childId, [...ancestors, id]) : undefined;
    return { ...call, child, skip: child || companion.mayBeOwn ? {} : undefined };
  });
  const { question, notes, ...described } = run.describe(runs.observedAt(id));
  const isUnwatched = reader?.run.needsStream && !reader.isStreamed;
  const { runId } = run;
  // A run's id is its prompt's time, unless it is a `!` command's or a compaction's.
  const startedAt = client.http.localTime(Number(runId)) || undefined;
  const wasHeld = runId && startedAt && sent.beganRun(id, runId, startedAt);
  const path = ancestors.length > 0 ? pathOf(id) : undefined;
  return {
    ...described,
    id,
    startedAt,
    wasPrompted: described.wasPrompted || Boolean(wasHeld),
    queuedPrompts: run.queue?.filter((text) => sent.has(id, text)).length,
    calls,
    totals: run.kind === 'agent' && run.isStreaming ? totalsOf(server, run.transcript) : undefined,
    notes: notes ?? (isUnwatched ? [msg('pi_not_streamed')] : undefined),
    question: question && { ...question, path },
    stopWarning: stopWarningOf(id, run, sent),
    offers: wasHeld ? [stopHeld] : undefined,
  };
}

function actorAtRest(server: Server, id: string, end: Transcript['end'] | undefined): Actor {
  const { transcripts, feed } = server.runs;
  const transcript = transcripts.get(id);
  const isCounted = transcript && end && transcript.runId === end.runId;
  return {
    ...idleActor(id),
    ...end,
    ...(end?.calls[0] && { phase: 'interrupted', offers: [repair], notes: [msg('pi_no_repair')] }),
    restartRefusedAt: feed.session(id)?.refusedAt,
    loop: transcript?.reader.atRest().loop,
    totals: isCounted ? totalsOf(server, transcript) : undefined,
  };
}

/** `end` is for one at rest. One that runs and can't be read is still shown to run, and so can be stopped. */
export function snapshotOf(
  server: Server,
  id: string,
  end?: Transcript['end'],
): Session<PiWebDetails> {
  const { client, index, runs } = server;
  const actor = runningActor(server, id, []) ?? actorAtRest(server, id, end);
  const { ending, decisions: { run, isKeptStopped } = {} } = runs.feed.session(id) ?? {};
  const lastStop = lastStopOf(id, ending, client.http);
  const wish = run?.id === actor.runId ? run?.wish : undefined;
  const cards = (runs.transcripts.get(id)?.openCalls ?? []).map(
    ({ id, tool, position = 0 }) => [id, { tool: digest(tool), position }] as const,
  );
  const { error } = runs.reader(id) ?? {};
  return {
    id,
    title: index.title(id),
    project: index.knownFolder(id),
    path: pathOf(id),
    actors: [{ ...actor, lastStop, wish, isKeptStopped }],
    details: {
      rowTitle: index.uniqueRowTitle(id),
      kind: runs.get(id)?.kind,
      cards: Object.fromEntries(cards),
    },
    failure: error ? failureOf(error) : undefined,
  };
}
