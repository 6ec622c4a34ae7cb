import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import { type Actor, type Call, idleActor } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import { assistantActorId, automationId } from '../details';
import { assistantEnd, automationEnd } from './early-ends';
import { isDelegation, limitsOf, modelThresholds, waitMs, waitTool } from './limits';
import { automationCall, callsByAssistant } from './ownership';
import {
  type AssistantRow,
  argsOf,
  type CallRow,
  type FlowRecord,
  type LocalTime,
  type SetUp,
} from './rows';
import { longestSetUpMs } from './set-up';

/** A row can also be left empty for good, so its emptiness is believed only for so long. */
const longestStreamMs = 30 * minute;

function settingUp(id: string, { state, movedAt }: Omit<SetUp, 'isStartable'>): Actor {
  if (state !== 'under-way') return idleActor(id, 'never-started');
  return {
    ...idleActor(id, 'running'),
    work: msg('pentagi_setting_up'),
    progress: { at: movedAt },
    thresholds: { slowMs: 5 * minute, stuckMs: longestSetUpMs + minute },
  };
}

/** The argument that tells a call from others of its tool. */
function summaryOf(row: CallRow) {
  const { input, url, path, query, question } = argsOf(row) ?? {};
  return [input, url, path, query, question].find((value) => typeof value === 'string');
}

const toCall = (row: CallRow, local: LocalTime): Call => ({
  id: String(row.id),
  tool: row.name,
  args: describeArgs(argsOf(row) ?? row.args),
  summary: summaryOf(row),
  startedAt: local(row.created_at),
  // A call's row is written as it begins and as it ends. Only a delegation's work shows in between.
  isOutputUnseen: !isDelegation(row.name),
  ...limitsOf(row),
});

interface Run {
  startedAt: number;
  call?: CallRow;
  lastActiveAt?: number;
}

function running({ startedAt, call, lastActiveAt }: Run, record: FlowRecord, local: LocalTime) {
  // A delegation stays open for hours while its agent works, so any activity is its progress.
  const progress =
    call && !isDelegation(call.name)
      ? { at: local(call.created_at) }
      : lastActiveAt !== undefined && {
          at: local(Math.max(startedAt, lastActiveAt, call?.created_at ?? 0)),
          observedAt: record.activity?.readAt,
        };
  return {
    phase: 'running',
    calls: call ? [toCall(call, local)] : [],
    progress: { ...progress, mark: String(call?.id) },
    thresholds: modelThresholds,
    work: record.openCalls ? undefined : msg('pentagi_unknown_work'),
  } satisfies Partial<Actor>;
}

export function automationOf(record: FlowRecord, local: LocalTime): Actor {
  const { flow, tasks, prompts, activity } = record;
  const [id, name] = [automationId, msg('pentagi_automation')];
  const task = tasks.at(-1);

  if (record.setUp) return { ...settingUp(id, record.setUp), name };
  if (flow.status === 'running') {
    const call = automationCall(record);
    const run = { startedAt: flow.updatedAt, call, lastActiveAt: activity?.automationAt };
    // A task is resumed under its own id, but each run of it begins with an input.
    const input = prompts.find(({ type }) => type === 'input');
    const runId = input && String(input.id);
    return { id, name, ...running(run, record, local), runId, loop: record.loops?.[id] };
  }
  if (flow.status === 'finished' || flow.status === 'failed') {
    return { ...idleActor(id, flow.status), name };
  }

  // `waiting` is also what a flow becomes when it asks, and when its task has failed.
  const ask = prompts[0]?.type === 'ask' ? prompts[0] : undefined;
  const phase = task?.status === 'failed' ? 'failed' : 'idle';
  const question = ask && { text: ask.message, askedAt: local(ask.created_at) };
  // An input resumes only a task that waits. Any other would begin a new task, with only that input.
  const cannotContinue = task?.status === 'waiting' ? undefined : msg('pentagi_nothing_to_resume');
  const earlyEnd = automationEnd(record, local);
  return { ...idleActor(id, phase), name, question, earlyEnd, cannotContinue };
}

/**
 * A streamed answer gets an empty row with its first chunk. The text is written only when the stream
 * ends, or after 30 s without a chunk. So for as long as the row is empty, the answer grows.
 */
function assistantActiveAt(assistantId: number, { activity }: FlowRecord, local: LocalTime) {
  const log = activity?.lastLogs.find((row) => row.assistant_id === assistantId);
  if (!log) return activity?.assistantCallAt;
  const isStreaming = log.type === 'answer' && !log.message && !log.thinking;
  const streamedMs = isStreaming ? Date.now() - local(log.created_at) : 0;
  const loggedAt = log.created_at + Math.min(streamedMs, longestStreamMs);
  return Math.max(loggedAt, activity?.assistantCallAt ?? 0);
}

function assistantOf(row: AssistantRow, record: FlowRecord, local: LocalTime): Actor {
  const { status, updatedAt } = row;
  const id = assistantActorId(row.id);
  if (status === 'created') {
    // From v2.2 on, a flow's first assistant is listed at once, and waits for the flow's set-up.
    const movedAt = local(Math.max(updatedAt, record.flow.updatedAt));
    return settingUp(id, record.setUp ?? { state: 'under-way', movedAt });
  }
  if (status === 'waiting') return { ...idleActor(id), earlyEnd: assistantEnd(row, record, local) };
  if (status !== 'running') return idleActor(id, status);

  const { call, isSure = true } = callsByAssistant(record).get(row.id) ?? {};
  const lastActiveAt = assistantActiveAt(row.id, record, local);
  const run = { startedAt: updatedAt, call, lastActiveAt };
  const actor: Actor = { id, ...running(run, record, local), runId: String(updatedAt) };
  actor.loop = record.loops?.[id];
  if (!isSure) actor.notes = [msg('pentagi_owner_unknown')];
  else if (call?.name === waitTool) {
    const until = local(call.created_at) + waitMs(call);
    const task = record.tasks.at(-1);
    actor.wait = { reason: msg('pentagi_waits_for', task?.title || `#${task?.id}`), until };
  }
  return actor;
}

/** Named by number, as in the app's own picker: a name has to fit on a button. */
export const assistantsOf = (record: FlowRecord, local: LocalTime): Actor[] =>
  record.assistants.map((row, index) => {
    const { notes = [], ...actor } = assistantOf(row, record, local);
    const title = msg('pentagi_assistant_title', row.title);
    return { ...actor, name: msg('pentagi_assistant', index + 1), notes: [title, ...notes] };
  });
