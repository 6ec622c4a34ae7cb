import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { earliest, latest } from '@/lib/backends/kit/times';
import { digest } from '@/lib/model/digest';
import type { Progress } from '@/lib/model/snapshot';
import type { ToolPart } from '../schema';
import type { Tracker } from '../watch/tracker';
import { childIdOf } from '../watch/turns';

/** OpenCode keeps only this much of the end of a command's output, so more of the same won't show. */
const keptOutputLength = 30_000;

/** What a running call has told of its progress. A subagent's is told by its own session. */
function reportOf({ tool, state: { metadata = {} } }: ToolPart) {
  if (tool === 'bash') return String(metadata.output ?? '');
  return tool === 'task' || Object.keys(metadata).length === 0 ? '' : JSON.stringify(metadata);
}

/**
 * Neither a model's text nor a command's output is dated, so both count from when they're seen.
 * `storedAt` is the last time in the transcript.
 */
export function progressOf(
  session: Tracker,
  coverage: StreamCoverage,
  storedAt?: number,
): Progress {
  const { status, liveMessage: message, progressAt: seenAt } = session;
  const running = session.liveParts.filter(({ state }) => state.status === 'running');
  const reports = running.flatMap((part) => reportOf(part) || []);
  const mark = [message?.info.id, message?.parts.length, ...reports.map(digest)].join();
  // A retry that names no time, or a subagent that names no session, can't be told from a hang.
  const isWaitUnknown =
    (status?.type === 'retry' && status.next === undefined) ||
    running.some((part) => part.tool === 'task' && !childIdOf(part));
  // Nor can a call that waits for the user, but for the list of requests.
  const observedAt = isWaitUnknown ? 0 : session.directory.requestsUnreadSince;

  if (running.length === 0 || reports.some(({ length }) => length >= keptOutputLength)) {
    const at = latest(seenAt, coverage.resumedAt);
    return { mark, at, observedAt: earliest(observedAt, coverage.observedAt(at)) };
  }
  if (reports.length > 0) return { mark, observedAt, at: coverage.isBlind ? undefined : seenAt };
  return { mark, observedAt, at: latest(seenAt, storedAt) };
}
