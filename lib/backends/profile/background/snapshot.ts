import type { LocalTime } from '@/lib/backends/kit/times';
import { digest } from '@/lib/model/digest';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import {
  type Actor,
  type Call,
  idleActor,
  type Progress,
  type Session,
} from '@/lib/model/snapshot';
import type { Values } from '@/lib/profiles/fill';
import { timeIn } from '@/lib/profiles/json-path';
import type { Fact, Profile } from '@/lib/profiles/schema';
import { pathOfSession } from '@/lib/profiles/session-url';
import { isRunning, type Reading } from './status';
import type { Transcript } from './turns';

export interface SnapshotContext {
  localTime: LocalTime;
  transcript: Transcript;
  /** The call that the last reading found, which keeps the time that it was first seen. */
  lastCall?: Call;
}

/**
 * With no `lastActivity`, unchanged responses don't show that a run is quiet. A profile has no
 * other sign of a hang, though, so the user's thresholds still make it stuck.
 */
const unseen = { isOutputUnseen: true, thresholds: { stuckMs: 0 } };

const last = ({ found }: Reading, fact: Fact) => found[fact]?.at(-1);

function textOf(reading: Reading, fact: Fact): string | undefined {
  const value = last(reading, fact);
  return describeArgs(value || '') || undefined;
}

/** Where no `lastActivity` is found, any change in the responses counts. */
function progressOf({ found, responses }: Reading, { localTime }: SnapshotContext): Progress {
  const activity = found.lastActivity?.length ? found.lastActivity : responses;
  const times = activity.flatMap((value) => timeIn(value) ?? []);
  if (times.length === 0 || times.length < activity.length) {
    return { mark: digest(JSON.stringify(activity)) };
  }
  return { at: localTime(times.reduce((a, b) => Math.max(a, b))) };
}

function callOf(reading: Reading, { localTime, lastCall }: SnapshotContext): Call | undefined {
  const tool = textOf(reading, 'tool');
  if (!tool) return undefined;
  const args = textOf(reading, 'args') ?? '';
  const started = timeIn(last(reading, 'toolStarted'));
  const id = digest(JSON.stringify([reading.values.run, tool, args, started]));
  const firstSeen = lastCall?.id === id ? lastCall.startedAt : Date.now();
  return { id, tool, args, startedAt: localTime(started) ?? firstSeen };
}

function actorOf(id: string, reading: Reading, context: SnapshotContext): Actor {
  const { meaning, values, turns } = reading;
  const { transcript, localTime } = context;
  if (turns) transcript.read(turns, localTime);
  const runId = values.run?.toString();
  if (!isRunning(meaning)) {
    const text = reading.asksAtRest && textOf(reading, 'question');
    const end = turns?.length ? transcript.atRest() : undefined;
    return { ...idleActor(id, meaning), ...end, runId, question: text ? { text } : undefined };
  }
  const call = callOf(reading, context);
  const sight = reading.found.lastActivity?.length ? {} : unseen;
  const asked = textOf(reading, 'question') ?? (meaning === 'needsYou' && msg('profile_asking'));
  const calls = call ? [{ ...call, ...sight }] : [];
  const { loop, totals } = turns?.length ? transcript.reader.running(calls) : {};
  return {
    id,
    runId,
    phase: 'running',
    // A profile that can't see tools can't say that it is the model which runs.
    work: reading.found.tool ? undefined : msg('profile_work'),
    calls,
    loop,
    totals,
    ...sight,
    question: asked ? { text: asked } : undefined,
    progress: progressOf(reading, context),
  };
}

/** `details` holds the values that a stop of this very run is to be sent with. */
export const snapshotOf = (
  { sessionUrl }: Profile,
  id: string,
  reading: Reading,
  context: SnapshotContext,
): Session<Values> => ({
  id,
  title: textOf(reading, 'title') ?? id,
  path: pathOfSession(sessionUrl, id),
  actors: [actorOf(id, reading, context)],
  details: reading.values,
});
