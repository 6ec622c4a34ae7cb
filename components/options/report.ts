import type { HistoryEntry } from '@/lib/storage/history';
import type { StoredLogEntry } from '@/lib/storage/log';
import { block, code, section, stepLine } from '../common/report-parts';

const time = (at: number) => new Date(at).toISOString().replace(/\.\d+/, '');

export interface ReportOptions {
  unstickVersion: string;
  withArguments: boolean;
  /** Absent unless the user chose to include it. */
  log?: StoredLogEntry[];
}

const logLine = ({ at, text, count }: StoredLogEntry) =>
  `${time(at)} ${text}${count > 1 ? ` (${count} times)` : ''}`;

function logSection(log: StoredLogEntry[] | undefined) {
  if (!log) return [];
  return section("Unstick's log", log.length > 0 ? block(log.map(logLine).join('\n')) : ['Empty.']);
}

/** For a problem of Unstick's own, which may have left nothing in the history. */
export const generalReport = ({ unstickVersion, log }: ReportOptions, userAgent: string) =>
  [
    `## Unstick ${unstickVersion}`,
    '',
    `- Browser: ${code(userAgent)}`,
    ...logSection(log),
    '',
  ].join('\n');

/** For an app's maintainers, so in English, and with no title or address of the user's. */
export function reportOf(entry: HistoryEntry, options: ReportOptions) {
  const { app, appVersion, state, why: reason, call, timeline } = entry;
  const receipt = entry.receipt;
  return [
    `## ${receipt ? `${receipt.request.action}: ${receipt.outcome}` : `Session ${state}`}`,
    '',
    `- App: ${code(app)}, version ${appVersion ? code(appVersion) : 'not known'}`,
    ...(call ? [`- Blocking call: ${code(call.tool)}`] : []),
    ...(reason ? [`- Reason: ${reason}`] : []),
    `- Seen by Unstick ${options.unstickVersion} at ${time(entry.at)}`,
    ...section('Arguments', options.withArguments && call?.args ? block(call.args) : []),
    ...section(
      'Timeline',
      timeline.map(
        ({ at, state, tool }) => `- ${time(at)} ${state}${tool ? ` in ${code(tool)}` : ''}`,
      ),
    ),
    ...section('Steps tried', receipt?.steps.map(stepLine) ?? []),
    ...logSection(options.log),
    '',
  ].join('\n');
}
