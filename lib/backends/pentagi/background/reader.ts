import { hasCause } from '@/lib/model/failure';
import { minute } from '@/lib/model/time';
import { parseResponse } from '@/lib/watch/http/response';
import { readActivity } from './activity';
import { type BatchRead, readInBatch, readOptional } from './batch';
import type { Client } from './client';
import { FlowCache } from './flow-cache';
import { waitTool } from './limits';
import { Loops, readUsage } from './loops';
import { type FlowRecord, idsOf, listOf, taskRow } from './rows';
import { latelyAtRest, runs, signatures } from './signatures';

/** How long to believe that the server lists no tool calls. It may be upgraded. */
const lacksCallsMs = 10 * minute;
/** Three rounds of the longest cycle. */
const recentCallsEach = 12;
/** As many ids as fit in a URL. */
const mostFlowsSearched = 500;

type Name = keyof typeof signatures;

const required = <Value>(name: Name, read: BatchRead<Value | undefined>) =>
  new FlowCache(signatures[name], (records) => readInBatch(records, read));

const optional = <Value>(name: Name, read: BatchRead<Value>) =>
  new FlowCache(signatures[name], (records) => readOptional(records, read));

const rowsByFlow =
  <Row extends { flow_id: number }>({ rows }: { rows: Row[] }) =>
  ({ flow }: FlowRecord) =>
    rows.filter((row) => row.flow_id === flow.id);

/** Fills in listed flows. Each kind of row takes one request for all flows, and only on a change. */
export class Reader {
  private lacksCallsUntil = 0;
  private readonly loops = new Loops();
  private readonly tasks = required('tasks', (records) => this.readTasks(records));
  private readonly question = required('question', (records) => this.readPrompts(records));
  private readonly input = optional('input', (records) => this.readPrompts(records));
  private readonly activity = required('activity', (records) => readActivity(this.client, records));
  private readonly assistantLogs = required('assistantLogs', async (records) =>
    rowsByFlow(await this.client.assistantLogs({ flow_id: idsOf(records) }, 30 * records.length)),
  );
  private readonly messages = optional('messages', async (records) =>
    rowsByFlow(await this.client.messages({ flow_id: idsOf(records) }, 10 * records.length)),
  );
  private readonly lastWait = optional('lastWait', async (records) => {
    const waits = await this.calls({ flow_id: idsOf(records), name: [waitTool] }, 1);
    return rowsByFlow(waits ?? { rows: [] });
  });
  private readonly recentCalls = optional('recentCalls', async (records) =>
    rowsByFlow(
      await this.client.calls({ flow_id: idsOf(records) }, recentCallsEach * records.length),
    ),
  );
  private readonly usage = optional('usage', (records) => readUsage(this.client, records));
  private readonly endLogs = optional('endLogs', async (records) => {
    const assistant_id = records.flatMap(latelyAtRest).map(({ id }) => id);
    return rowsByFlow(await this.client.assistantLogs({ assistant_id }, 20 * assistant_id.length));
  });
  private readonly endCalls = optional('endCalls', async (records) =>
    rowsByFlow(
      (await this.calls({ flow_id: idsOf(records) }, 20 * records.length)) ?? { rows: [] },
    ),
  );
  private readonly asks = optional('asks', async (records) => {
    const { rows } = await this.client.messages({ flow_id: idsOf(records), type: ['ask'] });
    return ({ flow }) => rows.some((row) => row.flow_id === flow.id);
  });

  constructor(private readonly client: Client) {}

  /** A flow that asks is `waiting`, like any idle one. These are the ones that have ever asked. */
  async findAskers(records: FlowRecord[]) {
    const askers = new Set<FlowRecord>();
    for (let from = 0; from < records.length; from += mostFlowsSearched) {
      const asks = await this.asks.get(records.slice(from, from + mostFlowsSearched));
      for (const [record, hasAsked] of asks) if (hasAsked) askers.add(record);
    }
    return askers;
  }

  async fill(records: FlowRecord[]) {
    for (const { flow } of records.filter(({ isInspected }) => isInspected)) {
      const caches = [this.tasks, this.assistantLogs, this.activity, this.recentCalls];
      for (const cache of caches) cache.forget(flow.id);
    }
    await this.fillOpenCalls(records);
    for (const [record, tasks] of await this.tasks.get(records)) record.tasks = tasks;
    for (const cache of [this.question, this.input]) {
      for (const [record, prompts] of await cache.get(records)) record.prompts = prompts;
    }
    for (const [record, logs] of await this.assistantLogs.get(records)) record.assistantLogs = logs;
    for (const [record, activity] of await this.activity.get(records)) record.activity = activity;
    for (const [record, logs] of await this.endLogs.get(records)) record.endLogs = logs;
    for (const [record, calls] of await this.endCalls.get(records)) record.endCalls = calls;
    await this.fillLoops(records);
    // One at a time, as each wants its own newest rows.
    for (const record of records.filter(({ isShown }) => isShown)) {
      record.messages = (await this.messages.get([record])).get(record) ?? [];
      record.lastWait = (await this.lastWait.get([record])).get(record)?.[0];
    }
  }

  private async fillLoops(records: FlowRecord[]) {
    const calls = await this.recentCalls.get(records);
    for (const record of records) this.loops.follow(record, calls.get(record));
    for (const [{ loops = {} }, usage] of await this.usage.get(records)) {
      for (const loop of Object.values(loops)) loop.usage = { ...usage, isOfSession: true };
    }
  }

  private async fillOpenCalls(records: FlowRecord[]) {
    const running = records.filter((record) => !record.error && runs(record));
    const open = await readInBatch(running, async (batch) => {
      const calls = await this.calls({ status: ['running'], flow_id: idsOf(batch) });
      return (record) => calls && rowsByFlow(calls)(record);
    });
    for (const [record, calls] of open) record.openCalls = calls;
  }

  /** Reports can be long, so only a flow that a tab shows gets its texts. */
  private async readTasks(records: FlowRecord[]) {
    const fields = records.map(({ flow, isShown }) => {
      const own = `id status updatedAt${isShown ? ' [title] [result]' : ''}`;
      const subtasks = `subtasks{${own}${isShown ? ' [description]' : ''}}`;
      const text = `tasks(flowId:${flow.id}){${own} [createdAt] ${subtasks}}`;
      return { alias: `t${flow.id}`, text, privilege: 'tasks.view' };
    });
    const field = await this.client.query(fields);
    return ({ flow }: FlowRecord) => parseResponse(listOf(taskRow), field(`t${flow.id}`));
  }

  private async readPrompts(records: FlowRecord[]) {
    const task_id = records.flatMap(({ tasks }) => tasks.at(-1)?.id ?? []);
    return rowsByFlow(await this.client.messages({ task_id, type: ['ask', 'input'] }));
  }

  /** Undefined before v2.1.0, where the route is unknown and redirects to the page. */
  private async calls(...args: Parameters<Client['calls']>) {
    if (Date.now() < this.lacksCallsUntil) return undefined;
    try {
      return await this.client.calls(...args);
    } catch (error) {
      if (!hasCause(error, 'redirected')) throw error;
      this.lacksCallsUntil = Date.now() + lacksCallsMs;
      return undefined;
    }
  }
}
