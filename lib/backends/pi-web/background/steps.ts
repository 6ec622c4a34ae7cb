import { hasStatus } from '@/lib/model/failure';
import { type Message, msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { PlanContext, Step } from '@/lib/watch/actions/plan';
import { type Channel, send } from './channel';
import { type Client, optional } from './client';
import { type CompanionClient, companionOffer, installRoundTrips } from './companion-client';
import type { Runs } from './runs';
import type { SentPrompts } from './sent-prompts';
import type { SessionIndex } from './session-index';

export interface PiPlanContext extends PlanContext {
  client: Client;
  runs: Runs;
  index: SessionIndex;
  companion: CompanionClient;
  sent: SentPrompts;
}

/** A step that applies where the companion can be reached. `run` is given the way to command it. */
export function companionStep(
  { request: { sessionId }, runs, client, companion }: PiPlanContext,
  step: Pick<Step, 'id' | 'label'>,
  run: (
    command: (words: string[]) => Promise<void>,
    signal: AbortSignal,
  ) => ReturnType<Step['run']>,
): Step {
  let own: Channel | undefined;
  return {
    ...step,
    deadlineMs: 15 * second,
    roundTrips: 8,
    verifyMs: 3 * second,
    async applies(signal) {
      if (runs.feed.state) return true;
      // A session takes commands only while its agent runs: not in a `!` command or a hook before it.
      if (runs.get(sessionId)?.run.isStreaming) {
        own = await companion.inSession(sessionId, signal).catch(optional('commands'));
      }
      return own !== undefined || companion.isOnServer(sessionId, signal);
    },
    run: (signal) =>
      run(async (words) => {
        if (runs.feed.state) return void (await runs.feed.command(words, signal));
        if (!own) return companion.sendFromScratch(words, signal);
        await send(client, own, words, signal).catch((error) => {
          // Newer releases take no prompt in a session whose folder has been deleted.
          if (!hasStatus(error, 400, 500)) throw error;
          return companion.sendFromScratch(words, signal);
        });
      }, signal),
  };
}

export function installStep(
  { companion }: PiPlanContext,
  { why, accept, applies }: { why: Message; accept: Message; applies: Step['applies'] },
): Step {
  return {
    id: 'install',
    label: msg('pi_step_install'),
    deadlineMs: 30 * second,
    roundTrips: installRoundTrips,
    repeatable: true,
    applies,
    consent: {
      explanation: [why, companionOffer.explanation],
      accept,
      source: companionOffer.source,
    },
    run: (signal) => companion.install(signal),
  };
}
