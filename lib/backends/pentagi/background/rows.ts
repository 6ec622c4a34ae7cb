import * as v from 'valibot';
import type { Status } from '../details';

// What the server sends, in GraphQL's camelCase or REST's snake_case. Times become ms, still by
// the server's clock.

const id = v.pipe(v.number(), v.integer());
const time = v.pipe(v.string(), v.transform(Date.parse), v.number('Invalid time'));
const status = v.picklist(['created', 'running', 'waiting', 'finished', 'failed']);
const words = v.optional(v.string(), '');
const common = { id, status, title: words, createdAt: time, updatedAt: time };

export const listOf = <Item extends v.GenericSchema>(item: Item) => v.nullish(v.array(item), []);

export const flowRow = v.object({
  ...common,
  provider: v.object({ name: v.string() }),
  terminals: listOf(v.object({ connected: v.boolean() })),
});

export const assistantRow = v.object(common);

const subtaskRow = v.object({ ...common, description: words, result: words });

export const taskRow = v.object({ ...common, result: words, subtasks: listOf(subtaskRow) });

export const callRow = v.object({
  id,
  status: v.picklist(['received', 'running', 'finished', 'failed']),
  name: v.string(),
  args: v.string(),
  result: words,
  flow_id: id,
  task_id: v.optional(id),
  subtask_id: v.optional(id),
  created_at: time,
  updated_at: time,
});

export const logRow = v.object({
  id,
  type: v.string(),
  message: words,
  flow_id: id,
  assistant_id: v.optional(id),
  subtask_id: v.optional(id),
  created_at: time,
});

export type FlowRow = v.InferOutput<typeof flowRow>;
export type AssistantRow = v.InferOutput<typeof assistantRow>;
export type TaskRow = v.InferOutput<typeof taskRow>;
export type CallRow = v.InferOutput<typeof callRow>;
export type LogRow = v.InferOutput<typeof logRow>;

/** `created` is a set-up in progress. */
export const isBusy = (row: { status: Status }) =>
  row.status === 'running' || row.status === 'created';

const argsObject = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.unknown()));

/** A model wrote these, so they need not be JSON. */
export function argsOf(call: CallRow) {
  const result = v.safeParse(argsObject, call.args);
  return result.success ? result.output : undefined;
}

/** All that was read of one flow. Lists of calls and logs are newest first. */
export interface FlowRecord {
  flow: FlowRow;
  /** Whether a later flow exists. */
  isOvertaken: boolean;
  assistants: AssistantRow[];
  tasks: TaskRow[];
  /** Every row that says `running`, live or not. Absent where the server lists no calls. */
  openCalls?: CallRow[];
  /** The last task's questions and inputs. */
  prompts: LogRow[];
  assistantLogs: LogRow[];
  /** When the automation, and any assistant, last did something. Absent if not known. */
  activity?: { automation?: number; assistants?: number };
  /** These two only for a flow that a tab shows. */
  messages: LogRow[];
  lastWait?: CallRow;
}
