import { second } from '@/lib/model/time';
import { isDelegation } from './limits';
import { automationCall, callsByAssistant } from './ownership';
import type { FlowRecord } from './rows';

// What shows that more of a flow has to be read.

/** How old the news of a running flow may get. Far below the time that makes it slow. */
const newsMs = 30 * second;

export const runs = ({ flow, assistants }: FlowRecord) =>
  [flow, ...assistants].some(({ status }) => status === 'running');

const changes = ({ flow, assistants, openCalls }: FlowRecord) => [
  [flow, ...assistants].map(({ updatedAt }) => updatedAt),
  openCalls?.map(({ id }) => id),
];

/** Differs whenever the flow's logs may have. */
export const news = (record: FlowRecord) => [
  changes(record),
  runs(record) && Math.floor(Date.now() / newsMs),
];

/** Whether some actor is in no call, or in a delegation, so that no open row dates its progress. */
export function isBetweenCalls(record: FlowRecord) {
  const owned = callsByAssistant(record);
  const running = record.assistants.filter(({ status }) => status === 'running');
  const calls = running.map(({ id }) => owned.get(id)?.call);
  if (record.flow.status === 'running') calls.push(automationCall(record));
  return calls.some((call) => !call || isDelegation(call.name));
}
