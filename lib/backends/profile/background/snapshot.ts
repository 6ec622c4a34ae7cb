import { digest } from '@/lib/model/digest';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import type { Actor, Call, Progress, Session } from '@/lib/model/snapshot';
import type { Values } from '@/lib/profiles/fill';
import { timeIn } from '@/lib/profiles/json-path';
import type { Fact, Profile } from '@/lib/profiles/schema';
import { pathOfSession } from '@/lib/profiles/session-url';
import { isRunning, type Reading } from './status';

export interface Surroundings {
  localTime(serverTime: number): number;
  /** The call that the last reading found, which keeps the time that it was first seen. */
  lastCall?: Call;
}

const last = ({ found }: Reading, fact: Fact) => found[fact]?.at(-1);

function wordsOf(reading: Reading, fact: Fact): string | undefined {
  const value = last(reading, fact);
  return describeArgs(value || '') || undefined;
}

/** Where no `lastActivity` is found, any change in the answers counts. */
function progressOf({ found, answers }: Reading, { localTime }: Surroundings): Progress {
  const observations = found.lastActivity?.length ? found.lastActivity : answers;
  const times = observations.flatMap((sign) => timeIn(sign) ?? []);
  if (times.length === 0 || times.length < observations.length) {
    return { mark: digest(JSON.stringify(observations)) };
  }
  return { at: localTime(times.reduce((a, b) => Math.max(a, b))) };
}

function callOf(reading: Reading, { localTime, lastCall }: Surroundings): Call | undefined {
  const tool = wordsOf(reading, 'tool');
  if (!tool) return undefined;
  const args = wordsOf(reading, 'args') ?? '';
  const started = timeIn(last(reading, 'toolStarted'));
  const id = digest(JSON.stringify([reading.values.run, tool, args, started]));
  const firstSeen = lastCall?.id === id ? lastCall.startedAt : Date.now();
  return { id, tool, args, startedAt: started === undefined ? firstSeen : localTime(started) };
}

function actorOf(id: string, reading: Reading, surroundings: Surroundings): Actor {
  const { meaning, values } = reading;
  const runId = values.run?.toString();
  if (!isRunning(meaning)) return { id, runId, phase: meaning, calls: [], progress: {} };
  const call = callOf(reading, surroundings);
  const asked = wordsOf(reading, 'question') ?? (meaning === 'needsYou' && msg('profile_asking'));
  return {
    id,
    runId,
    phase: 'running',
    // A profile that can't see tools can't say that it is the model which runs.
    work: reading.found.tool ? undefined : msg('profile_work'),
    calls: call ? [call] : [],
    question: asked ? { text: asked } : undefined,
    progress: progressOf(reading, surroundings),
  };
}

/** `details` holds the values that a stop of this very run is to be sent with. */
export const snapshotOf = (
  { sessionUrl }: Profile,
  id: string,
  reading: Reading,
  surroundings: Surroundings,
): Session<Values> => ({
  id,
  title: wordsOf(reading, 'title') ?? id,
  path: pathOfSession(sessionUrl, id),
  actors: [actorOf(id, reading, surroundings)],
  details: reading.values,
});
