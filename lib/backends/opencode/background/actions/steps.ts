import { type Message, msg } from '@/lib/model/message';
import { second } from '@/lib/model/time';
import type { PlanContext, Step } from '@/lib/watch/actions/plan';
import { type Tracker, windDownMs } from '../watch/tracker';

export const deadlineMs = 5 * second;

export const abort = async ({ cache, info, id }: Tracker, signal: AbortSignal) =>
  void (await cache.client.abort(info?.directory, id, signal));

/** Its response is `true` whatever happened, so only the reads after it count. */
export const abortStep = (session: Tracker, label: Message): Step => ({
  id: 'abort',
  label,
  deadlineMs,
  verifyMs: windDownMs + second,
  run(signal) {
    // A cache that never saw the run would take the calls that are being closed for orphans.
    if (!session.isRunning) session.endedAt = Date.now();
    return abort(session, signal);
  },
});

/** An abort leaves permissions and questions listed, and their prompts cover the composer. */
export const clearStep = ({ reread }: PlanContext, session: Tracker): Step => ({
  id: 'clear',
  label: msg('opencode_step_clear'),
  deadlineMs,
  roundTrips: 6,
  applies: () => session.leftRequests.length > 0,
  async run(signal) {
    for (const request of session.leftRequests) {
      await session.cache.client.reject(request.directory, request, signal);
    }
    await reread();
  },
});

export const leftRequestRemarks = (session: Tracker) =>
  session.leftRequests.length > 0 ? [msg('opencode_request_left')] : [];
