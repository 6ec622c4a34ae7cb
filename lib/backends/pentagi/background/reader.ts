import { parseResponse } from '@/lib/background/http/response';
import { hasCause } from '@/lib/model/failure';
import { minute } from '@/lib/model/time';
import { readActivity } from './activity';
import type { Client } from './client';
import { waitTool } from './limits';
import { Memo } from './memo';
import { isBetweenCalls, news, runs } from './observations';
import {
  type CallRow,
  type FlowRecord,
  isBusy,
  type LogRow,
  listOf,
  type TaskRow,
  taskRow,
} from './rows';

/** How long to believe that the server lists no tool calls. It may be upgraded. */
const lackMs = 10 * minute;

const idsOf = (records: FlowRecord[]) => records.map(({ flow }) => flow.id);
const shareOf =
  <Row extends { flow_id: number }>({ rows }: { rows: Row[] }) =>
  ({ flow }: FlowRecord) =>
    rows.filter((row) => row.flow_id === flow.id);

/** Fills in a census. Each kind of row takes one request for all flows, and only on a change. */
export class Reader {
  private lacksCallsUntil = 0;
  private readonly tasks = new Memo<TaskRow[]>();
  private readonly prompts = new Memo<LogRow[]>();
  private readonly assistantLogs = new Memo<LogRow[]>();
  private readonly activity = new Memo<FlowRecord['activity']>();
  private readonly messages = new Memo<LogRow[]>();
  private readonly waits = new Memo<CallRow[]>();

  constructor(private readonly client: Client) {}

  async fill(records: FlowRecord[], shownIds: number[]) {
    const { client } = this;
    const isShown = ({ flow }: FlowRecord) => shownIds.includes(flow.id);
    const open = await this.calls({ status: ['running'], flow_id: idsOf(records.filter(runs)) });
    for (const record of records) record.openCalls = open && shareOf(open)(record);

    const tasks = await this.tasks.update(
      records,
      (record) => [record.flow.updatedAt, isShown(record), record.openCalls?.[0]?.subtask_id],
      (changed) => this.readTasks(changed, isShown),
    );
    for (const record of records) record.tasks = tasks.get(record.flow.id) ?? [];

    const prompts = await this.prompts.update(
      records,
      ({ tasks }) => {
        const task = tasks.at(-1);
        return task && (isBusy(task) || task.status === 'waiting') && [task.id, task.updatedAt];
      },
      async (changed) => {
        const task_id = changed.flatMap(({ tasks }) => tasks.at(-1)?.id ?? []);
        return shareOf(await client.logs('msglogs', { task_id, type: ['ask', 'input'] }));
      },
    );
    const assistantLogs = await this.assistantLogs.update(
      records,
      (record) =>
        record.assistants.length > 1 &&
        record.openCalls?.some((call) => call.task_id === undefined) &&
        news(record),
      async (changed) =>
        shareOf(
          await client.logs('assistantlogs', { flow_id: idsOf(changed) }, 30 * changed.length),
        ),
    );
    for (const record of records) {
      record.prompts = prompts.get(record.flow.id) ?? [];
      record.assistantLogs = assistantLogs.get(record.flow.id) ?? [];
    }

    const activity = await this.activity.update(
      records,
      (record) => isBetweenCalls(record) && news(record),
      (changed) => readActivity(client, idsOf(changed), open !== undefined),
    );
    for (const record of records) record.activity = activity.get(record.flow.id);
    for (const record of records.filter(isShown)) await this.fillShown(record);
  }

  private async fillShown(record: FlowRecord) {
    const flow_id = [record.flow.id];
    const messages = await this.messages.update(
      [record],
      ({ tasks }) => tasks.length > 0 && news(record),
      async () => shareOf(await this.client.logs('msglogs', { flow_id }, 10)),
    );
    const waits = await this.waits.update(
      [record],
      ({ assistants, openCalls = [] }) =>
        assistants.length > 0 && [
          assistants.map(({ updatedAt }) => updatedAt),
          openCalls.filter((call) => call.task_id === undefined).map(({ id }) => id),
        ],
      async () => shareOf((await this.calls({ flow_id, name: [waitTool] }, 1)) ?? { rows: [] }),
    );
    record.messages = messages.get(record.flow.id) ?? [];
    record.lastWait = waits.get(record.flow.id)?.[0];
  }

  /** Reports can be long, so only a flow that a tab shows gets its texts. */
  private async readTasks(records: FlowRecord[], isShown: (record: FlowRecord) => boolean) {
    const fields = records.map((record) => {
      const own = `id status createdAt updatedAt${isShown(record) ? ' title result' : ''}`;
      const subtasks = `subtasks{${own}${isShown(record) ? ' description' : ''}}`;
      return `t${record.flow.id}:tasks(flowId:${record.flow.id}){${own} ${subtasks}}`;
    });
    const data = await this.client.query(`{${fields.join('')}}`);
    return ({ flow }: FlowRecord) => parseResponse(listOf(taskRow), data[`t${flow.id}`]);
  }

  /** Undefined before v2.1.0, where the route is unknown and redirects to the page. */
  private async calls(...args: Parameters<Client['calls']>) {
    if (Date.now() < this.lacksCallsUntil) return undefined;
    try {
      return await this.client.calls(...args);
    } catch (error) {
      if (!hasCause(error, 'redirected')) throw error;
      this.lacksCallsUntil = Date.now() + lackMs;
      return undefined;
    }
  }
}
