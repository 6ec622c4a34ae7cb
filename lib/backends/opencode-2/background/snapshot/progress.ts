import type { StreamCoverage } from '@/lib/backends/kit/stream-coverage';
import { earliest, latest } from '@/lib/backends/kit/times';
import { type Message, msg } from '@/lib/model/message';
import type { Progress } from '@/lib/model/snapshot';
import type { HttpClient } from '@/lib/watch/http/http-client';
import type { Cache, Entry } from '../watch/cache';
import type { ToolCall } from '../watch/transcript';
import { childIds } from './links';

export interface SnapshotContext {
  cache: Cache;
  http: Pick<HttpClient, 'origin' | 'localTime'>;
  coverage: Pick<StreamCoverage, 'isBlind' | 'resumedAt' | 'observedAt'>;
}

/** What one source shows of a run's progress. `note` says why it shows less than it should. */
type Evidence = Pick<Progress, 'at' | 'observedAt'> & { note?: Message };

/** The subagent that a call waits on, if it runs and can be read. */
export function childOf({ cache }: SnapshotContext, entry: Entry, call: ToolCall) {
  const child = cache.entries.get(childIds(cache, entry).get(call.key) ?? '');
  return child?.info && !child.error && cache.active.has(child.id) ? child : undefined;
}

/** For what only events show: a model's text, and a tool's reports. */
function streamEvidence({ coverage }: SnapshotContext, entry: Entry): Evidence {
  const at = latest(entry.progressAt, coverage.resumedAt);
  const note = coverage.isBlind ? msg('opencode_no_stream') : undefined;
  return { at, observedAt: coverage.observedAt(at), note };
}

function callEvidence(context: SnapshotContext, entry: Entry, call: ToolCall): Evidence {
  const note = msg('opencode2_unseen_call');
  if (call.name === 'shell') {
    const { grewAt, readAt = 0, hasFailed } = entry.outputs.get(call.key) ?? {};
    return { at: grewAt, observedAt: readAt, note: hasFailed ? note : undefined };
  }
  if (call.name === 'subagent') return childOf(context, entry, call) ? {} : { observedAt: 0, note };
  const mayReport = call.name === 'execute' || entry.reports.has(call.key);
  return mayReport ? streamEvidence(context, entry) : {};
}

export function progressOf(context: SnapshotContext, entry: Entry) {
  const { cache, http } = context;
  const { replyId, calls = [], openCalls = [] } = entry.transcript ?? {};
  const running = cache.runningCalls(entry);
  const evidence = running.map((call) => callEvidence(context, entry, call));
  const isWriting = running.length === 0 || running.length < openCalls.length;
  if (isWriting) evidence.push(streamEvidence(context, entry));
  // A call that waits for the user looks just like a hung one, but for the list of requests.
  if (entry.requestsUnreadSince !== undefined) {
    evidence.push({ observedAt: entry.requestsUnreadSince, note: msg('opencode_no_requests') });
  }

  // The calls' own times date a silence that began before it was watched, but only their own.
  const isDated = !isWriting && running.every(({ name }) => name !== 'execute');
  const stored = isDated ? calls.flatMap(({ endedAt, ranAt }) => endedAt ?? ranAt ?? []) : [];
  const times = [...evidence.map(({ at }) => at), ...stored.map((at) => http.localTime(at))];
  const progress: Progress = {
    at: latest(entry.progressAt, ...times),
    mark: [replyId, ...running.map(({ key }) => key)].join(),
    observedAt: earliest(...evidence.map(({ observedAt }) => observedAt)),
  };
  return { progress, notes: evidence.flatMap(({ note }) => note ?? []) };
}
