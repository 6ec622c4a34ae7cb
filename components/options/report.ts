import type { StepRecord } from '@/lib/model/action';
import { fromStoredReceipt, type HistoryEntry } from '@/lib/storage/history';

const longestRunOfBackticks = (value: string) =>
  Math.max(0, ...(value.match(/`+/g) ?? []).map(({ length }) => length));

/** Whatever a server or a model wrote goes in code, where Markdown and HTML mean nothing. */
function code(value: string) {
  const ticks = '`'.repeat(longestRunOfBackticks(value) + 1);
  const line = value.replace(/\s+/g, ' ');
  return value.includes('`') ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

function block(value: string) {
  const fence = '`'.repeat(Math.max(3, longestRunOfBackticks(value) + 1));
  return [`${fence}text`, value, fence];
}

const time = (at: number) => new Date(at).toISOString().replace(/\.\d+/, '');

function stepLine({ id, tookMs, failure }: StepRecord, index: number) {
  const result = failure ? [failure.cause, failure.status].filter(Boolean).join(' ') : 'done';
  return `${index + 1}. ${code(id)}: ${result}${tookMs === undefined ? '' : ` after ${tookMs} ms`}`;
}

const section = (title: string, lines: string[]) =>
  lines.length > 0 ? ['', `### ${title}`, '', ...lines] : [];

/** For an app's maintainers, so in English, and with no title or address of the user's. */
export function reportOf(
  entry: HistoryEntry,
  options: { unstickVersion: string; withArguments: boolean },
) {
  const { app, appVersion, state, why: reason, call, timeline } = entry;
  const receipt = entry.receipt && fromStoredReceipt(entry.receipt);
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
    '',
  ].join('\n');
}
