import * as v from 'valibot';
import type { Usage } from '@/lib/model/snapshot';
import { detail } from '@/lib/watch/http/response';
import type { Status } from '../details';

// What the server sends, in GraphQL's camelCase or REST's snake_case. Times become ms, still by
// the server's clock.

const id = v.pipe(v.number(), v.integer());
const time = v.pipe(v.string(), v.transform(Date.parse), v.number('Invalid time'));
const status = v.picklist(['created', 'running', 'waiting', 'finished', 'failed']);
export const words = v.fallback(v.string(), '');
const common = { id, status, title: words, updatedAt: time };

/** An empty list is null. One that is absent is not known to be empty. */
export const listOf = <Item extends v.GenericSchema>(item: Item) => v.nullable(v.array(item), []);

export const flowRow = v.object({
  ...common,
  provider: v.fallback(v.object({ name: words }), { name: '' }),
  terminals: v.fallback(v.array(v.object({ name: words, connected: v.boolean() })), []),
});

export const assistantRow = v.object(common);

const subtaskRow = v.object({ ...common, description: words, result: words });

export const taskRow = v.object({
  ...common,
  createdAt: detail(time),
  result: words,
  subtasks: listOf(subtaskRow),
});

const amount = v.fallback(v.number(), 0);
export const usageFields = {
  totalUsageIn: v.number(),
  totalUsageOut: v.number(),
  totalUsageCostIn: amount,
  totalUsageCostOut: amount,
};

export const usageRow = v.pipe(
  v.object(usageFields),
  v.transform((row) => ({
    tokens: row.totalUsageIn + row.totalUsageOut,
    cost: row.totalUsageCostIn + row.totalUsageCostOut,
  })),
);

export const callRow = v.pipe(
  v.object({
    id,
    status: v.string(),
    name: v.string(),
    // Without them, a call that was given an hour would be overdue after a minute.
    args: v.string(),
    result: words,
    flow_id: id,
    task_id: v.optional(id),
    subtask_id: v.optional(id),
    created_at: time,
    updated_at: time,
  }),
  // A call with no task is taken for an assistant's.
  v.check((call) => call.subtask_id === undefined || call.task_id !== undefined, 'No task_id'),
);

const logFields = { type: v.string(), message: words, flow_id: id, created_at: time };

export const messageRow = v.object({ ...logFields, id, subtask_id: detail(id) });
export const assistantLogRow = v.object({ ...logFields, thinking: words, assistant_id: id });

export type FlowRow = v.InferOutput<typeof flowRow>;
export type AssistantRow = v.InferOutput<typeof assistantRow>;
export type TaskRow = v.InferOutput<typeof taskRow>;
export type CallRow = v.InferOutput<typeof callRow>;
export type MessageRow = v.InferOutput<typeof messageRow>;
export type AssistantLogRow = v.InferOutput<typeof assistantLogRow>;

/** Turns a time by the server's clock into one by the browser's. */
export type LocalTime = (serverTime: number) => number;

export const isRunning = (row: { status: Status }) => row.status === 'running';

/** `created` is a set-up in progress. */
export const isBusy = (row: { status: Status }) =>
  row.status === 'running' || row.status === 'created';

export const isActive = ({ flow, assistants }: FlowRecord) => [flow, ...assistants].some(isBusy);

const argsObject = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.unknown()));

/** A model wrote these, so they need not be JSON. */
export function argsOf(call: CallRow) {
  const result = v.safeParse(argsObject, call.args);
  return result.success ? result.output : undefined;
}

export interface SetUp {
  /** Only `over` is known for certain. */
  state: 'under-way' | 'probably-over' | 'over';
  /** Its last sign of progress, by the browser's clock. */
  movedAt: number;
  isStartable: boolean;
}

/** What is read of a flow besides its listing. Calls and logs are newest first. */
export interface Rows {
  /** Its questions, if it may be one that asks. A flow that asks is `waiting`, like any idle one. */
  asks?: MessageRow[];
  /** Every row that says `running`, live or not. Absent if it is at rest, or none are listed. */
  openCalls?: CallRow[];
  tasks: TaskRow[];
  /** The last task's questions and inputs. */
  prompts: MessageRow[];
  /** These show which assistant has made a call. */
  assistantLogs: AssistantLogRow[];
  /** The last calls of a flow that runs. */
  calls?: CallRow[];
  /** The last log rows of the assistants that are between calls, or have lately come to rest. */
  lastLogs?: AssistantLogRow[];
  endLogs?: AssistantLogRow[];
  /** The last calls, where a run has lately ended unfinished. */
  endCalls?: CallRow[];
  messages: MessageRow[];
  /** The last call that waited for the automation. */
  waits?: CallRow[];
}

export interface Page<Row> {
  rows: Row[];
  /** No older row was left out. */
  isWhole: boolean;
}

/** All that was read of one flow. */
export interface FlowRecord extends Rows {
  flow: FlowRow;
  assistants: AssistantRow[];
  /** What the whole flow has used. Nothing is recorded for a run or a call. */
  usage?: Usage;
  /** How each kind of row was read. `readAt` is by the browser's clock. */
  pages: Partial<Record<keyof Rows, { isWhole: boolean; readAt: number }>>;
  /** A tab shows it, so it needs all its details. */
  isShown?: boolean;
  /** An alarm may rest on it, so nothing about its progress comes from a cache. */
  isInspected?: boolean;
  /** Why a read that its state depends on failed. */
  error?: unknown;
  /** Only for a flow in `created`. */
  setUp?: SetUp;
}
