import { type Message, msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { PlanContext, Step } from '@/lib/watch/actions/plan';
import type { Client } from '../client';
import { type Runs, windDownMs } from '../snapshot/runs';

export const deadlineMs = 5 * second;

/** A plan's reads keep `runs` fresh for its session. It may be empty until one has succeeded. */
export interface PlanDeps {
  client: Client;
  runs: Runs;
}

/** Its response is `true` whatever happened, so only the reads after it count. */
export const abortStep = ({ client, runs }: PlanDeps, id: string, label: Message): Step => ({
  id: 'abort',
  label,
  deadlineMs,
  verifyMs: windDownMs + second,
  async run(signal) {
    // A cache that never saw the run would take the calls that are being closed for orphans.
    if (!runs.isRunning(id)) runs.cache.note(id, { endedAt: Date.now() });
    await client.abort(runs.cache.sessions.get(id)?.directory, id, signal);
  },
});

/** An abort leaves permissions and questions listed, and their prompts cover the composer. */
export const clearStep = (
  { reread }: PlanContext,
  { client, runs }: PlanDeps,
  id: string,
): Step => ({
  id: 'clear',
  label: msg('opencode_step_clear'),
  deadlineMs,
  roundTrips: 6,
  applies: () => runs.leftRequests(id).length > 0,
  async run(signal) {
    for (const request of runs.leftRequests(id)) {
      await client.reject(request.directory, request, signal);
    }
    await reread();
  },
});

export const leftRequestRemarks = (runs: Runs, id: string) =>
  runs.leftRequests(id).length > 0 ? [msg('opencode_request_left')] : [];
