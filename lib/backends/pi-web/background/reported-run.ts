import type { Dialog, RunReport } from '@/companion/reports';
import { latest, localTimeOf } from '@/lib/backends/kit/times';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { type PiCall, readUpdate, toCall, withUpdate } from './calls';
import { Run, retryWait } from './run';

/** A run as the companion reports it. */
export class ReportedRun extends Run {
  private facts: { dialog?: Dialog; wasPrompted?: boolean; progressAt?: number } = {};
  /** By id: each call, what its last update showed, and when that last changed. */
  private open = new Map<string, { call: PiCall; shown?: string; changedAt?: number }>();

  get runId() {
    return this.transcript.runId;
  }

  apply(report: RunReport, http: Pick<HttpClient, 'localTime'>) {
    const { isStreaming, isCompacting, queuedImages, retry, reply, dialogs, wasPrompted } = report;
    const local = localTimeOf(http);
    [this.isStreaming, this.isCompacting, this.queuedImages] = [
      isStreaming,
      isCompacting,
      queuedImages,
    ];
    this.wait = retry && retryWait(retry, http.localTime(retry.until));
    this.facts = { dialog: dialogs[0], wasPrompted, progressAt: local(report.progressAt) };
    if (reply) this.transcript.reader.addTextTail(reply.id, reply.tail, reply.length);

    const before = this.open;
    this.open = new Map();
    for (const { id, tool, args, startedAt, partial, updatedAt, vitals } of report.calls) {
      const update = partial && readUpdate(tool, partial);
      const call = withUpdate(toCall(id, tool, args, http.localTime(startedAt)), update);
      call.vitals = vitals && {
        ...vitals,
        activeAt: http.localTime(vitals.activeAt),
        busyAt: local(vitals.busyAt),
      };
      const { shown, changedAt } = before.get(id) ?? {};
      const isSame = update?.output === shown;
      this.open.set(id, {
        call,
        shown: update?.output,
        changedAt: isSame ? changedAt : local(updatedAt),
      });
    }
  }

  calls() {
    return [...this.open.values()].map(({ call }) => call);
  }

  protected state() {
    const times = [...this.open.values()].flatMap((it) => [it.call.startedAt, it.changedAt]);
    return { ...this.facts, progress: { at: latest(this.facts.progressAt, ...times) } };
  }
}
