import { latest } from '@/lib/backends/kit/times';
import { msg } from '@/lib/model/message';
import { describeArgs } from '@/lib/model/sanitize';
import { type Actor, type Call, idleActor } from '@/lib/model/snapshot';
import { minute } from '@/lib/model/time';
import { assistantActorId, automationId } from '../details';
import { assistantEnd, automationEnd } from './early-ends';
import { isDelegation, limitsOf, modelThresholds, waitMs, waitTool } from './limits';
import { automationCall, callsByAssistant, isAssistants, isAutomations } from './ownership';
import {
  type AssistantRow,
  argsOf,
  type CallRow,
  type FlowRecord,
  isRunning,
  type LocalTime,
  type SetUp,
} from './rows';
import { Run } from './runs';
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

function toCall(row: CallRow, local: LocalTime): Call {
  const args = argsOf(row);
  const { input, url, path, query, question } = args ?? {};
  return {
    id: String(row.id),
    tool: row.name,
    args: describeArgs(args ?? row.args),
    summary: [input, url, path, query, question].find((value) => typeof value === 'string'),
    startedAt: local(row.created_at),
    // A call's row is written as it begins and as it ends. Only a delegation's work shows in between.
    isOutputUnseen: !isDelegation(row.name),
    ...limitsOf(row),
  };
}

/** When the newest of these calls changed. Undefined if busier flows have crowded them out. */
function lastCallAt({ calls, pages }: FlowRecord, isOwn: (call: CallRow) => boolean) {
  const times = calls?.filter(isOwn).map((call) => call.updated_at) ?? [];
  return times.length > 0 || pages.calls?.isWhole ? Math.max(0, ...times) : undefined;
}

/** Calls tell it best, since logs don't record when a call ended. */
function automationActiveAt(record: FlowRecord) {
  if (record.openCalls) return lastCallAt(record, isAutomations);
  return record.messages[0]?.created_at ?? (record.pages.messages?.isWhole ? 0 : undefined);
}

/**
 * A streamed answer gets an empty row with its first chunk. The text is written only when the stream
 * ends, or after 30 s without a chunk. So for as long as the row is empty, the answer grows.
 */
function assistantActiveAt(assistantId: number, record: FlowRecord, local: LocalTime) {
  const log = record.lastLogs?.find((row) => row.assistant_id === assistantId);
  const isStreaming = log?.type === 'answer' && !log.message && !log.thinking;
  const streamedMs = isStreaming ? Date.now() - local(log.created_at) : 0;
  const loggedAt = log && log.created_at + Math.min(streamedMs, longestStreamMs);
  return latest(loggedAt, lastCallAt(record, isAssistants));
}

interface Activity {
  startedAt: number;
  call?: CallRow;
  /** When it last did something, and the rows that tell that. */
  activeAt?: number;
  page?: { readAt: number };
}

/** A flow's actors. It keeps the last run of each from one reading to the next. */
export class Actors {
  private readonly runs = new Map<string, Run>();

  constructor(private readonly local: LocalTime) {}

  /** Assistants are named by number, as in the app's own picker: a name has to fit on a button. */
  of(record: FlowRecord): [Actor, ...Actor[]] {
    const automation = { ...this.automation(record), name: msg('pentagi_automation') };
    const assistants = record.assistants.map((row, index) => {
      const { notes = [], ...actor } = this.assistant(row, record);
      const title = msg('pentagi_assistant_title', row.title);
      return { ...actor, name: msg('pentagi_assistant', index + 1), notes: [title, ...notes] };
    });
    // Usage is recorded only for the whole flow.
    const usage = record.usage && { ...record.usage, isOfSession: true };
    for (const actor of [automation, ...assistants]) {
      const own = this.runs.get(actor.id)?.totals;
      if (own || usage) actor.totals = { ...own, ...(usage ?? { isPartial: true }) };
      actor.loop &&= { ...actor.loop, usage };
    }
    return [automation, ...assistants];
  }

  private automation(record: FlowRecord): Actor {
    const { flow, tasks, prompts, pages } = record;
    const [id, task] = [automationId, tasks.at(-1)];
    if (record.setUp) return settingUp(id, record.setUp);
    if (flow.status === 'running') {
      const [startedAt, call] = [flow.updatedAt, automationCall(record)];
      const page = pages.calls ?? pages.messages;
      // A task is resumed under its own id, but each run of it begins with an input.
      const input = prompts.find(({ type }) => type === 'input');
      return {
        ...this.running(id, record, {
          startedAt,
          call,
          activeAt: automationActiveAt(record),
          page,
        }),
        runId: input && String(input.id),
        loop: this.runOf(id, startedAt).follow(record, isAutomations, call),
      };
    }
    if (flow.status === 'finished' || flow.status === 'failed') return idleActor(id, flow.status);

    // `waiting` is also what a flow becomes when it asks, and when its task has failed.
    const ask = prompts[0]?.type === 'ask' ? prompts[0] : undefined;
    return {
      ...idleActor(id, task?.status === 'failed' ? 'failed' : 'idle'),
      question: ask && { text: ask.message, askedAt: this.local(ask.created_at) },
      earlyEnd: automationEnd(record, this.local),
      // An input resumes only a task that waits. Any other would begin a new task, with only that input.
      cannotContinue: task?.status === 'waiting' ? undefined : msg('pentagi_nothing_to_resume'),
    };
  }

  private assistant(row: AssistantRow, record: FlowRecord): Actor {
    const { local } = this;
    const { status, updatedAt: startedAt } = row;
    const id = assistantActorId(row.id);
    if (status === 'created') {
      // From v2.2 on, a flow's first assistant is listed at once, and waits for the flow's set-up.
      const movedAt = local(Math.max(startedAt, record.flow.updatedAt));
      return settingUp(id, record.setUp ?? { state: 'under-way', movedAt });
    }
    if (status === 'waiting')
      return { ...idleActor(id), earlyEnd: assistantEnd(row, record, local) };
    if (status !== 'running') return idleActor(id, status);

    const { call, isSure = true } = callsByAssistant(record).get(row.id) ?? {};
    const activeAt = assistantActiveAt(row.id, record, local);
    const actor = this.running(id, record, {
      startedAt,
      call,
      activeAt,
      page: record.pages.lastLogs,
    });
    actor.runId = String(startedAt);
    const run = this.runOf(id, startedAt);
    // Calls are known to be its own only while it is the one assistant that runs.
    if (record.assistants.filter(isRunning).length === 1)
      actor.loop = run.follow(record, isAssistants, call);
    if (!isSure) actor.doubt = { title: msg('pentagi_doubt'), text: msg('pentagi_owner_unknown') };
    else if (call?.name === waitTool) {
      const until = local(call.created_at) + waitMs(call);
      const task = record.tasks.at(-1);
      actor.wait = { reason: msg('pentagi_waits_for', task?.title || `#${task?.id}`), until };
    }
    return actor;
  }

  private running(
    id: string,
    record: FlowRecord,
    { startedAt, call, activeAt, page }: Activity,
  ): Actor {
    const { local } = this;
    // A delegation stays open for hours while its agent works, so any activity is its progress.
    const progress =
      call && !isDelegation(call.name)
        ? { at: local(call.created_at) }
        : activeAt !== undefined && {
            at: local(Math.max(startedAt, activeAt, call?.created_at ?? 0)),
            observedAt: page?.readAt,
          };
    return {
      id,
      phase: 'running',
      calls: call ? [toCall(call, local)] : [],
      progress: { ...progress, mark: String(call?.id) },
      thresholds: modelThresholds,
      work: record.openCalls ? undefined : msg('pentagi_unknown_work'),
    };
  }

  private runOf(actorId: string, startedAt: number) {
    const known = this.runs.get(actorId);
    const run = known?.startedAt === startedAt ? known : new Run(startedAt);
    this.runs.set(actorId, run);
    return run;
  }
}
