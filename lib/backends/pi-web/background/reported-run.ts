import type { CallReport, RunReport } from '@/companion/protocol';
import { LoopDetector } from '@/lib/model/loops/detector';
import { msg } from '@/lib/model/message';
import type { Actor } from '@/lib/model/snapshot';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type PiCall, readUpdate, toCall } from './calls';
import type { Feed } from './feed';
import { modelThresholds } from './run';

/** A running session as the companion reports it. It stands in for a `RunReader` and its `Run`. */
export class ReportedRun {
  readonly run = this;
  readonly kind = 'agent';
  readonly needsStream = false;
  readonly error = undefined;
  queue?: string[];
  stateReadAt = 0;
  promptsInDoubt: string[] = [];
  private readonly loops = new LoopDetector();
  /** By call: what its last update showed, and when that last changed. */
  private updates = new Map<string, ReturnType<typeof readUpdate> & { changedAt?: number }>();

  constructor(
    private report: RunReport,
    private readonly feed: Pick<Feed, 'observedAt'>,
    private readonly http: Pick<HttpClient, 'localTime'>,
  ) {
    this.apply(report);
  }

  get observedAt() {
    return this.feed.observedAt;
  }

  get isStreaming() {
    return this.report.isStreaming;
  }

  get runId() {
    return this.report.runId;
  }

  get queuedImages() {
    return this.report.queuedImages;
  }

  apply(report: RunReport) {
    this.report = report;
    const { runId, reply, finished } = report;
    this.loops.setRun(runId);
    if (report.isStreaming) this.loops.addCalls(finished);
    if (reply) this.loops.addTextTail(reply.id, reply.tail, reply.length);
    const before = this.updates;
    this.updates = new Map();
    for (const { id, tool, partial, updatedAt } of report.calls) {
      if (!partial) continue;
      const shown = readUpdate(tool, partial);
      const { output, changedAt } = before.get(id) ?? {};
      this.updates.set(id, {
        ...shown,
        changedAt: shown.output === output ? changedAt : updatedAt,
      });
    }
  }

  calls() {
    return this.report.calls.map((call) => this.callOf(call));
  }

  /** All of an actor but its calls, whose subagents a run doesn't know. */
  describe(observedAt: number | undefined): Omit<Actor, 'id' | 'calls'> {
    const { runId, isCompacting, progressAt, dialogs, retry, reply, wasPrompted } = this.report;
    const calls = this.calls();
    const hidden = calls.filter(({ id }) => this.updates.get(id)?.hidesOutput);
    const changes = [progressAt, ...[...this.updates.values()].map(({ changedAt }) => changedAt)];
    const times = [
      ...changes.flatMap((at) => this.local(at) ?? []),
      ...calls.map(({ startedAt }) => startedAt),
      ...hidden.map(({ startedAt, timeoutMs = Infinity }) => startedAt + timeoutMs),
    ];
    const { attempt = '?', maxAttempts = '?', errorMessage = '' } = retry ?? {};
    return {
      phase: 'running',
      runId,
      wasPrompted,
      work: isCompacting ? msg('pi_work_compaction') : undefined,
      thresholds: modelThresholds,
      wait: retry && {
        reason: msg('pi_wait_retry', attempt, maxAttempts, errorMessage),
        until: this.http.localTime(retry.until),
      },
      question: dialogs.length > 0 ? { text: dialogs[0] || msg('pi_question') } : undefined,
      loop: this.loops.loop(reply?.id, calls),
      progress: {
        at: times.length > 0 ? Math.min(Date.now(), Math.max(...times)) : undefined,
        observedAt,
      },
      notes: hidden.length > 0 ? [msg('pi_output_hidden')] : undefined,
    };
  }

  private callOf({ id, tool, args, startedAt, position, vitals }: CallReport): PiCall {
    const call = toCall(id, tool, args, this.http.localTime(startedAt));
    const { childId = call.childId, text } = this.updates.get(id) ?? {};
    return {
      ...call,
      childId,
      position,
      output: text,
      vitals: vitals && {
        ...vitals,
        activeAt: this.http.localTime(vitals.activeAt),
        busyAt: this.local(vitals.busyAt),
      },
    };
  }

  private local(time: number | undefined) {
    return time === undefined ? undefined : this.http.localTime(time);
  }
}
