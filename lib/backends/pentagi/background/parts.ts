import { earlyEndLifeMs } from '@/lib/model/early-end';
import { second } from '@/lib/model/time';
import { parseResponse } from '@/lib/watch/http/response';
import type { Client } from './client';
import { unfinishedRuns } from './early-ends';
import { isDelegation, waitTool } from './limits';
import { automationCall, callsByAssistant, isAssistants } from './ownership';
import {
  type CallRow,
  type FlowRecord,
  isRunning,
  listOf,
  type Page,
  type Rows,
  taskRow,
} from './rows';

/** One kind of row that is read for a listed flow, in one request for all flows that need it. */
export interface Part<Row> {
  /** Differs whenever the rows may. Falsy for a flow that needs none. */
  key(record: FlowRecord): unknown;
  /** For rows that change with no sign in the listing. */
  keepMs?(record: FlowRecord, kept: Row[]): number;
  /** Whether the flow is offline without them. Otherwise they only add detail. */
  isRequired?(record: FlowRecord): boolean;
  /** A flow that a tab shows gets a request of its own, so that no other crowds it out. */
  isAlone?: boolean;
  read(client: Client, flow_id: number[], records: FlowRecord[]): Promise<Page<Row> | undefined>;
}

const logsMs = 30 * second;
/** Under one poll, so that the pill never says "quiet" beside a run that moves. */
const watchedMs = 5 * second;

const always = () => true;
const runs = ({ flow, assistants }: FlowRecord) => [flow, ...assistants].some(isRunning);
const changes = ({ flow, assistants }: FlowRecord) =>
  [flow, ...assistants].map((it) => it.updatedAt);
const changesAndCalls = (record: FlowRecord) => [
  changes(record),
  record.openCalls?.map(({ id }) => id),
];

const progressMs = ({ isInspected, isShown }: FlowRecord) =>
  isInspected ? 0 : isShown ? watchedMs : logsMs;
/** An inspection reads further back, so that a busy actor doesn't hide a silent one. */
const rowsFor = (records: FlowRecord[], usual: number) => (records[0]?.isInspected ? 50 : usual);

/** With no call open, or only a delegation, no open row dates an actor's progress. */
const isBetweenCalls = (call: CallRow | undefined) => !call || isDelegation(call.name);

/** What each running actor is in. */
function actorsCalls(record: FlowRecord) {
  const owned = callsByAssistant(record);
  const calls = record.assistants.filter(isRunning).map(({ id }) => owned.get(id)?.call);
  return isRunning(record.flow) ? [automationCall(record), ...calls] : calls;
}

const assistantsBetweenCalls = (record: FlowRecord) =>
  record.assistants.filter(
    (it) => isRunning(it) && isBetweenCalls(callsByAssistant(record).get(it.id)?.call),
  );

const assistantCalls = ({ openCalls = [] }: FlowRecord) =>
  openCalls.filter(isAssistants).map(({ id }) => id);

const isRecent = ({ updatedAt }: { updatedAt: number }) => Date.now() - updatedAt < earlyEndLifeMs;
const latelyAtRest = ({ assistants }: FlowRecord) =>
  assistants.filter((it) => it.status === 'waiting' && isRecent(it));

/** v2.0.0 lists no calls, so only its messages show that an automation moves. */
const goesByMessages = ({ flow, openCalls }: FlowRecord) => isRunning(flow) && !openCalls;

/** Reports can be long, so only a flow that a tab shows gets its texts. */
async function readTasks(client: Client, flowIds: number[], records: FlowRecord[]) {
  const fields = records.map(({ flow, isShown }) => {
    const own = `id status updatedAt${isShown ? ' [title] [result]' : ''}`;
    const subtasks = `subtasks{${own}${isShown ? ' [description]' : ''}}`;
    const text = `tasks(flowId:${flow.id}){${own} [createdAt] ${subtasks}}`;
    return { alias: `t${flow.id}`, text, privilege: 'tasks.view' };
  });
  const field = await client.query(fields);
  const rows = flowIds.flatMap((flow_id) =>
    parseResponse(listOf(taskRow), field(`t${flow_id}`)).map((task) => ({ ...task, flow_id })),
  );
  return { rows, isWhole: true };
}

/** In the order in which they are read, since a part may rest on those before it. */
export const parts: { [Name in keyof Rows]-?: Part<NonNullable<Rows[Name]>[number]> } = {
  asks: {
    key: ({ flow }) => flow.status === 'waiting' && [flow.updatedAt],
    read: (client, flow_id) => client.messages({ flow_id, type: ['ask'] }),
  },
  openCalls: {
    key: runs,
    keepMs: () => 0,
    isRequired: always,
    read: (client, flow_id) => client.calls({ status: ['running'], flow_id }),
  },
  tasks: {
    key: ({ flow, isShown, openCalls }) =>
      (isShown || flow.status !== 'finished') && [
        flow.updatedAt,
        isShown,
        openCalls?.[0]?.subtask_id,
      ],
    keepMs: ({ isInspected }) => (isInspected ? 0 : Number.POSITIVE_INFINITY),
    isRequired: always,
    read: readTasks,
  },
  prompts: {
    key: ({ tasks }) => tasks.length > 0 && [tasks.at(-1)?.id, tasks.at(-1)?.updatedAt],
    isRequired: ({ flow, tasks }) =>
      flow.status === 'waiting' && tasks.at(-1)?.status === 'waiting',
    read(client, _, records) {
      const task_id = records.flatMap(({ tasks }) => tasks.at(-1)?.id ?? []);
      return client.messages({ task_id, type: ['ask', 'input'] });
    },
  },
  assistantLogs: {
    key: (record) =>
      record.assistants.length > 1 && assistantCalls(record).length > 0 && changesAndCalls(record),
    keepMs: ({ isInspected }) => (isInspected ? 0 : logsMs),
    isRequired: always,
    read: (client, flow_id) => client.assistantLogs({ flow_id }, 30 * flow_id.length),
  },
  calls: {
    key: (record) => record.openCalls && changes(record),
    keepMs(record, kept) {
      const calls = actorsCalls(record);
      if (record.isInspected || calls.some(isBetweenCalls)) return progressMs(record);
      // No other call of an actor can end while it is in one.
      const areKept = calls.every((call) => kept.some(({ id }) => id === call?.id));
      return areKept ? Number.POSITIVE_INFINITY : record.isShown ? logsMs / 2 : logsMs;
    },
    isRequired: (record) => actorsCalls(record).some(isBetweenCalls),
    read: (client, flow_id, records) =>
      client.calls({ flow_id }, rowsFor(records, 12 * records.length)),
  },
  lastLogs: {
    key: (record) => assistantsBetweenCalls(record).length > 0 && changesAndCalls(record),
    keepMs: progressMs,
    isRequired: always,
    read(client, _, records) {
      const assistant_id = records.flatMap(assistantsBetweenCalls).map(({ id }) => id);
      return client.assistantLogs({ assistant_id }, rowsFor(records, 5) * assistant_id.length);
    },
  },
  endLogs: {
    key: (record) => latelyAtRest(record).length > 0 && latelyAtRest(record),
    read(client, _, records) {
      const assistant_id = records.flatMap(latelyAtRest).map(({ id }) => id);
      return client.assistantLogs({ assistant_id }, 20 * assistant_id.length);
    },
  },
  endCalls: {
    key: (record) => unfinishedRuns(record).some(isRecent) && unfinishedRuns(record),
    read: (client, flow_id) => client.calls({ flow_id }, 20 * flow_id.length),
  },
  messages: {
    key: (record) =>
      (goesByMessages(record) || (record.isShown && record.tasks.length > 0)) &&
      changesAndCalls(record),
    keepMs: (record) =>
      goesByMessages(record)
        ? progressMs(record)
        : runs(record)
          ? logsMs
          : Number.POSITIVE_INFINITY,
    isRequired: goesByMessages,
    isAlone: true,
    read: (client, flow_id) => client.messages({ flow_id }, 10 * flow_id.length),
  },
  waits: {
    key: (record) =>
      record.isShown && record.assistants.length > 0 && [record.assistants, assistantCalls(record)],
    isAlone: true,
    read: (client, flow_id) => client.calls({ flow_id, name: [waitTool] }, 1),
  },
};
