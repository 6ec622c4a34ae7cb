import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import type { Actor, Call, Phase } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import { assistantActorId, automationId } from '../details';
import { isDelegation, limitsOf, modelThresholds, waitMs, waitTool } from './limits';
import { automationCall, callsByAssistant } from './ownership';
import { argsOf, type CallRow, type FlowRecord, isBusy } from './rows';
import { hasNeverStarted, longestSetUpMs } from './set-up';

/** Turns a time by the server's clock into one by the browser's. */
export type LocalTime = (serverTime: number) => number;

const idle = (phase: Phase) => ({ phase, calls: [], progress: {} });

const settingUp = (since: number) => ({
  ...idle('running'),
  work: msg('pentagi_setting_up'),
  progress: { at: since },
  thresholds: { slowMs: 5 * minute, stuckMs: longestSetUpMs + minute },
});

const toCall = (row: CallRow, local: LocalTime): Call => ({
  id: String(row.id),
  tool: row.name,
  args: describeArgs(argsOf(row) ?? row.args),
  startedAt: local(row.created_at),
  ...limitsOf(row),
});

interface Run {
  startedAt: number;
  call?: CallRow;
  lastActiveAt?: number;
}

function running({ startedAt, call, lastActiveAt }: Run, record: FlowRecord, local: LocalTime) {
  // A delegation stays open for hours while its agent works, so any activity is its progress.
  const at =
    call && !isDelegation(call.name)
      ? call.created_at
      : lastActiveAt === undefined
        ? undefined
        : Math.max(startedAt, lastActiveAt, call?.created_at ?? 0);
  return {
    phase: 'running',
    calls: call ? [toCall(call, local)] : [],
    progress: { at: at === undefined ? undefined : local(at), mark: String(call?.id) },
    thresholds: modelThresholds,
    work: record.openCalls ? undefined : msg('pentagi_unknown_work'),
  } satisfies Partial<Actor>;
}

export function automationOf(record: FlowRecord, local: LocalTime, now: number): Actor {
  const { flow, tasks, prompts, activity } = record;
  const who = { id: automationId, name: msg('pentagi_automation') };
  const task = tasks.at(-1);

  if (hasNeverStarted(record, now - local(flow.updatedAt))) {
    return { ...who, ...idle('never-started') };
  }
  if (flow.status === 'created') return { ...who, ...settingUp(local(flow.updatedAt)) };
  if (flow.status === 'running') {
    const call = automationCall(record);
    const run = { startedAt: flow.updatedAt, call, lastActiveAt: activity?.automation };
    // A task is resumed under its own id, but each run of it begins with an input.
    const input = task && isBusy(task) ? prompts.find(({ type }) => type === 'input') : undefined;
    return { ...who, ...running(run, record, local), runId: input && String(input.id) };
  }
  if (flow.status !== 'waiting') return { ...who, ...idle(flow.status) };

  // `waiting` is also what a flow becomes when it asks, and when its task has failed.
  const ask = task?.status === 'waiting' && prompts[0]?.type === 'ask' ? prompts[0] : undefined;
  const phase = task?.status === 'failed' ? 'failed' : 'idle';
  return { ...who, ...idle(phase), question: ask && { text: ask.message } };
}

export function assistantsOf(record: FlowRecord, local: LocalTime): Actor[] {
  const owned = callsByAssistant(record);
  return record.assistants.map(({ id, title, status, updatedAt }, index) => {
    // Numbered as in the app's own list, as titles are often alike.
    const who = { id: assistantActorId(id), name: msg('pentagi_assistant', index + 1, title) };
    if (status === 'created') return { ...who, ...settingUp(local(updatedAt)) };
    if (status !== 'running') return { ...who, ...idle(status === 'waiting' ? 'idle' : status) };

    const { call, isSure = true } = owned.get(id) ?? {};
    const run = { startedAt: updatedAt, call, lastActiveAt: record.activity?.assistants };
    const actor: Actor = { ...who, ...running(run, record, local), runId: String(updatedAt) };
    if (!isSure) actor.notes = [msg('pentagi_owner_unknown')];
    else if (call?.name === waitTool) {
      const until = local(call.created_at) + waitMs(call);
      const task = record.tasks.at(-1);
      actor.wait = { reason: msg('pentagi_waits_for', task?.title || `#${task?.id}`), until };
    }
    return actor;
  });
}
