import type { ToolCall } from '@/lib/backends/kit/opencode/calls';
import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { earliest, latest } from '@/lib/backends/kit/times';
import { type Message, msg } from '@/lib/model/message';
import type { Progress } from '@/lib/model/snapshot';
import type { Tracker } from '../watch/tracker';
import { childOf } from './links';

/** What one source shows of a run's progress. `note` says why it shows less than it should. */
type Evidence = Pick<Progress, 'at' | 'observedAt'> & { note?: Message };

/** For what only events show: a model's text, and a tool's reports. */
function streamEvidence(session: Tracker, coverage: StreamCoverage): Evidence {
  const at = latest(session.progressAt, coverage.resumedAt);
  const note = coverage.isBlind ? msg('opencode_no_stream') : undefined;
  return { at, observedAt: coverage.observedAt(at), note };
}

function callEvidence(session: Tracker, coverage: StreamCoverage, call: ToolCall): Evidence {
  const note = msg('opencode2_unseen_call');
  if (call.tool === 'shell') {
    const { grewAt, readAt = 0, hasFailed } = session.outputs.get(call.id) ?? {};
    return { at: grewAt, observedAt: readAt, note: hasFailed ? note : undefined };
  }
  if (call.tool === 'subagent') return childOf(session, call) ? {} : { observedAt: 0, note };
  const mayReport = call.tool === 'execute' || session.reports.has(call.id);
  return mayReport ? streamEvidence(session, coverage) : {};
}

/** `storedAt` is the last time in the transcript. */
export function progressOf(session: Tracker, coverage: StreamCoverage, storedAt?: number) {
  const { runningCalls: running, transcript, requestsUnreadSince } = session;
  const evidence = running.map((call) => callEvidence(session, coverage, call));
  const isWriting = running.length === 0 || transcript.unwritten;
  if (isWriting) evidence.push(streamEvidence(session, coverage));
  // A call that waits for the user looks just like a hung one, but for the list of requests.
  if (requestsUnreadSince !== undefined) {
    evidence.push({ observedAt: requestsUnreadSince, note: msg('opencode_no_requests') });
  }
  // The calls' own times date a silence that began before it was watched, but only their own.
  if (!isWriting && running.every(({ tool }) => tool !== 'execute'))
    evidence.push({ at: storedAt });

  const progress: Progress = {
    at: latest(session.progressAt, ...evidence.map(({ at }) => at)),
    mark: [transcript.step?.id, ...running.map(({ id }) => id)].join(),
    observedAt: earliest(...evidence.map(({ observedAt }) => observedAt)),
  };
  return { progress, notes: evidence.flatMap(({ note }) => note ?? []) };
}
