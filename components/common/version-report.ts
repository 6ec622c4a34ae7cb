import type { Failure } from '@/lib/model/failure';
import type { ServerView, SessionView } from '@/lib/model/views';
import { causeOf, code, section, stepLine } from './report-parts';

/** Not its `detail`, which may quote whatever the server holds. */
function failureLines(failure: Failure | undefined) {
  if (!failure) return [];
  const where = failure.field ?? failure.trace;
  return [`- Failure: ${causeOf(failure)}${where ? `, at ${code(where)}` : ''}`];
}

/** For Unstick's maintainers, so in English, and with no title or address of the user's. */
export function versionReport(
  { appName, untested, failure }: ServerView,
  session: SessionView | undefined,
  { unstickVersion, userAgent }: { unstickVersion: string; userAgent: string },
) {
  const { receipt } = session ?? {};
  return [
    '## A failure on an untested version',
    '',
    `- App: ${code(appName)}, version ${code(untested?.found ?? '')}`,
    `- Unstick ${unstickVersion}, tested up to ${untested?.newestTested}`,
    `- Browser: ${code(userAgent)}`,
    ...failureLines(failure ?? session?.failure ?? receipt?.failure),
    ...(receipt ? [`- Action: ${receipt.request.action}, ${receipt.outcome}`] : []),
    ...section('Steps tried', receipt?.steps.map(stepLine) ?? []),
    '',
  ].join('\n');
}
