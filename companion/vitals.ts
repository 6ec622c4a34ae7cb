import type { Process } from './process-table.ts';
import type { VitalsReport } from './reports.ts';

/** A loop that only polls and sleeps stays well under both. */
const busyCpuPercent = 10;
const busyBytesPerS = 500_000;
/** Over less, one clock tick would look like work. */
const shortestWindowMs = 500;

/** Follows how much one call's processes do, from sample to sample. */
export class Vitals {
  report?: VitalsReport;
  private totals = new Map<string, { cpuMs: number; bytes: number }>();
  private sampledAt: number;

  constructor(startedAt: number) {
    this.sampledAt = startedAt;
  }

  sample(processes: Process[], now: number) {
    const windowMs = now - this.sampledAt;
    if (windowMs < shortestWindowMs) return;
    const usage = processes.map((one) => {
      const total = { cpuMs: one.cpuMs, bytes: one.bytes() };
      const { cpuMs = 0, bytes = 0 } = this.totals.get(one.key) ?? {};
      return { one, total, cpuMs: total.cpuMs - cpuMs, bytes: (total.bytes ?? 0) - bytes };
    });
    const sum = (field: 'cpuMs' | 'bytes') =>
      usage.reduce((all, it) => all + Math.max(0, it[field]), 0);
    const [lead] = usage.toSorted((a, b) => b.cpuMs - a.cpuMs || b.one.startedAt - a.one.startedAt);
    const cpuPercent = Math.round((sum('cpuMs') * 100) / windowMs);
    const bytesPerS = Math.round((sum('bytes') * 1000) / windowMs);
    const isBusy = cpuPercent >= busyCpuPercent || bytesPerS >= busyBytesPerS;
    const { activeAt = now, busyAt } = this.report ?? {};

    this.report = lead && {
      name: lead.one.name,
      cpuPercent,
      bytesPerS: lead.total.bytes === undefined ? undefined : bytesPerS,
      activeAt: sum('cpuMs') + sum('bytes') > 0 ? now : activeAt,
      busyAt: isBusy ? now : busyAt,
    };
    this.totals = new Map(
      usage.map(({ one, total }) => [one.key, { cpuMs: total.cpuMs, bytes: total.bytes ?? 0 }]),
    );
    this.sampledAt = now;
  }
}
