import type { PlanContext, Step } from '@/lib/background/actions/plan';
import { second } from '@/lib/model/time';
import type { Client } from './client';
import type { Channel, CompanionClient } from './companion';
import type { Run } from './run';
import type { Runs } from './runs';

export interface Scene extends PlanContext {
  run?: Run;
  runs: Runs;
  cwd?: string;
  client: Client;
  companion: CompanionClient;
}

/** A session takes commands only while its agent runs: not in a `!` command or a hook before it. */
export async function findChannel({ request, run, cwd, companion }: Scene, signal: AbortSignal) {
  const own = run?.state?.isStreaming && (await companion.inSession(request.sessionId, signal));
  return own || companion.beside(cwd, signal);
}

/** A step that applies where the companion can be reached, and sends it `words`. */
export function companionStep(
  { companion }: Scene,
  step: Pick<Step, 'id' | 'label'>,
  words: string[],
  find: (signal: AbortSignal) => Promise<Channel | undefined> | Channel | undefined,
): Step {
  let channel: Channel | undefined;
  return {
    ...step,
    deadlineMs: 10 * second,
    verifyMs: 3 * second,
    async applies(signal) {
      channel = await find(signal);
      return channel !== undefined;
    },
    async run(signal) {
      if (channel) await companion.send(channel, words, signal);
    },
  };
}
