import { digest } from '@/lib/model/digest';
import { failureOf } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { type Actor, idleActor, type Offer, type Session } from '@/lib/model/snapshot';
import type { PiWebDetails } from '../details';
import type { PiCall } from './calls';
import type { Client } from './client';
import type { CompanionClient } from './companion-client';
import { lastStopOf } from './leftovers';
import type { Runs } from './runs';
import type { SentPrompts } from './sent-prompts';
import type { SessionIndex } from './session-index';
import { stopWarningOf } from './stop-warning';
import type { Transcript } from './transcript';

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

interface Sources {
  client: Client;
  runs: Runs;
  index: SessionIndex;
  companion: CompanionClient;
  sent: SentPrompts;
}

/** Turns what is known of a session into its snapshot. It makes no request. */
export class SnapshotBuilder {
  constructor(private readonly sources: Sources) {}

  /** Undefined unless it runs. One that can't be read is still shown to run, and so can be stopped. */
  running(id: string) {
    const [reader, actor] = [this.sources.runs.get(id), this.runningActor(id, [])];
    if (!reader || !actor) return undefined;
    const session = this.session(actor, reader.run.calls());
    return reader.error ? { ...session, failure: failureOf(reader.error) } : session;
  }

  idle(id: string, { openCalls: calls, runId, earlyEnd }: Transcript = { openCalls: [] }) {
    const restartRefusedAt = this.sources.runs.feed.session(id)?.refusedAt;
    const actor = { ...idleActor(id), runId, restartRefusedAt, earlyEnd };
    if (calls.length === 0) return this.session(actor, calls);
    const advice = { offers: [repair], notes: [msg('pi_no_repair')] };
    return this.session({ ...actor, phase: 'interrupted', calls, ...advice }, calls);
  }

  private session(actor: Actor, calls: PiCall[]): Session<PiWebDetails> {
    const { client, index, runs } = this.sources;
    const { id } = actor;
    const { ending, decisions: { run, isKeptStopped } = {} } = runs.feed.session(id) ?? {};
    const lastStop = lastStopOf(id, ending, client.http);
    const wish = run?.id === actor.runId ? run?.wish : undefined;
    const cards = calls.flatMap(({ id, tool, position }) =>
      position === undefined ? [] : [[id, { tool: digest(tool), position }] as const],
    );
    return {
      id,
      title: index.title(id),
      path: pathOf(id),
      actors: [{ ...actor, lastStop, wish, isKeptStopped }],
      details: {
        rowTitle: index.uniqueRowTitle(id),
        kind: runs.get(id)?.run.kind,
        cards: Object.fromEntries(cards),
      },
    };
  }

  private runningActor(id: string, ancestors: string[]): Actor | undefined {
    const { client, runs, companion, sent } = this.sources;
    const reader = runs.get(id);
    if (!reader || ancestors.includes(id)) return undefined;
    const calls = reader.run.calls().map(({ childId, ...call }) => {
      const child = childId ? this.runningActor(childId, [...ancestors, id]) : undefined;
      return { ...call, child, skip: child || companion.mayBeOwn ? {} : undefined };
    });
    const { question, notes, ...described } = reader.run.describe(reader.observedAt);
    const isUnwatched = reader.run.needsStream && !runs.reader(id)?.isStreamed;
    const { runId } = described;
    // A run's id is its prompt's time, unless it is a `!` command's or a compaction's.
    const startedAt = client.http.localTime(Number(runId)) || undefined;
    const wasHeld = runId && startedAt && sent.beganRun(id, runId, startedAt);
    const path = ancestors.length > 0 ? pathOf(id) : undefined;
    return {
      ...described,
      id,
      startedAt,
      wasPrompted: described.wasPrompted || Boolean(wasHeld),
      queuedPrompts: reader.run.queue?.filter((text) => sent.has(id, text)).length,
      calls,
      notes: notes ?? (isUnwatched ? [msg('pi_not_streamed')] : undefined),
      question: question && { ...question, path },
      stopWarning: stopWarningOf(id, reader.run, sent),
      offers: wasHeld ? [stopHeld] : undefined,
    };
  }
}
