import { digest } from '@/lib/model/digest';
import { msg } from '@/lib/model/message';
import type { Actor, Wait } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import type { RunKind } from '../details';
import { Activity } from './activity';
import { type PiCall, toCall } from './calls';
import { type AgentState, promptsOf } from './client';
import type { PiEvent } from './events';
import { isTurnRole, type Transcript } from './transcript';

const repeatsThatWorry = 3;
/** pi gives up on a silent model after 300 s, and tries again. */
const modelThresholds = { stuckMs: 330 * second };
/** pi's default cap on the pause before a retry. */
const longestRetryPauseMs = minute;

function kindOf({ isBashRunning, isCompacting, isStreaming, isPromptRunning }: AgentState) {
  if (isBashRunning) return 'shell';
  return isCompacting && !isStreaming && !isPromptRunning ? 'compaction' : 'agent';
}

/** What is known of one running session: its transcript's end, brought up to date by events. */
export class Run {
  kind: RunKind = 'agent';
  runId?: string;
  /** The stream told of its end, so whatever runs now must be read anew. */
  isOver = false;
  /** The agent has started. Until then, the transcript still ends with the run before. */
  isStreaming = false;
  /** The queued prompts, as last heard of. */
  queue?: string[];
  transcript?: Transcript;
  /** The server's timestamp of the newest message that was heard of. */
  lastTimestamp?: number;
  /** Absent while no stream can be heard. */
  activity?: Activity;
  /** The last that was heard, for the next replay to be compared with. */
  private lastActivity?: Activity;
  private progress?: { at: number; mark: string };

  /** The calls that are out, as first seen. */
  private known = new Map<string, PiCall>();
  /** The tools started so far for the last message, if it was watched from its start. */
  private batch?: string[];
  private wait?: Wait;
  private isCompacting = false;
  private endings: string[] = [];

  applyState(state: AgentState) {
    this.kind = kindOf(state);
    this.isStreaming = state.isStreaming;
    this.isCompacting = state.isCompacting;
    this.queue = state.queuedMessages;
    this.identify();
  }

  applyTranscript(transcript: Transcript) {
    const { lastTimestamp = 0 } = transcript;

    const isAhead = this.lastTimestamp !== undefined && lastTimestamp > this.lastTimestamp;
    this.lastTimestamp = Math.max(lastTimestamp, this.lastTimestamp ?? 0);
    this.transcript = transcript;
    if (isAhead) {
      this.wait = undefined;
      this.noteProgress();
    }
    this.identify();
  }

  /**
   * Takes what a new stream began with. It doesn't say when anything happened, so whatever has
   * changed counts as progress now. Returns whether the transcript may have grown unseen.
   */
  applyReplay(events: PiEvent[]) {
    const [earlier, activity] = [this.lastActivity, new Activity()];
    this.activity = this.lastActivity = activity;

    this.batch = undefined;
    for (const event of events) {
      activity.apply(event);
      this.follow(event);
    }
    if (!activity.isEmpty) {
      this.wait = undefined;
      this.isStreaming = true;
    }

    const hasTokens = events.some(({ type }) => type === 'message_update');
    if (hasTokens || (earlier && activity.isAheadOf(earlier))) {
      this.endings = [];
      this.noteProgress();
    }
    return !earlier || activity.calls.size === 0 || !activity.hasSameCalls(earlier);
  }

  applyLive(event: PiEvent) {
    this.trackCalls(event);
    const isProgress = this.activity?.apply(event);
    this.follow(event);
    if (isProgress) this.noteProgress();
  }

  /** The mark lets a new worker tell whether the run has moved since the last one saw it. */
  noteProgress() {
    this.progress = { at: Date.now(), mark: this.fingerprint() };
  }

  calls(): PiCall[] {
    const recorded = this.kind === 'agent' ? (this.transcript?.openCalls ?? []) : [];
    if (!this.activity) return recorded.map((call) => this.known.get(call.id) ?? call);
    return [...this.activity.calls].map(([id, { tool, args, childId }]) => {
      const record = recorded.find((open) => open.id === id);
      const call = this.known.get(id) ?? record ?? toCall(id, tool, args, Date.now());
      return {
        ...call,

        childId: childId ?? call.childId,
        position: record?.position ?? call.position,
      };
    });
  }

  /** Fixes the start of each call that a look has found, so that the next look doesn't move it. */
  endLook() {
    this.known = new Map(this.calls().map((call) => [call.id, call]));
    const { modelError, lastTimestamp } = this.transcript ?? {};
    if (!modelError || lastTimestamp !== this.lastTimestamp) return;
    if (!this.isStreaming || this.isCompacting || !this.activity?.isEmpty) return;
    // The event that told of the retry is not replayed.
    const until = modelError.at + longestRetryPauseMs;
    this.wait ??= { reason: msg('pi_wait_retry_unseen', modelError.text), until };
  }

  /** All of an actor but its calls, whose subagents a run doesn't know. */
  describe(observedAt: number | undefined): Omit<Actor, 'id' | 'calls'> {
    const isShell = this.kind === 'shell';
    const compacting = this.isCompacting ? msg('pi_work_compaction') : undefined;
    const mark = this.activity && this.transcript && this.fingerprint();
    return {
      phase: 'running',
      runId: this.runId,
      work: isShell ? msg('pi_work_shell') : compacting,
      thresholds: isShell ? undefined : modelThresholds,
      wait: this.wait,
      question: this.activity?.dialogs.values().next().value,
      repeating: this.endings.length === repeatsThatWorry && new Set(this.endings).size === 1,
      progress: { at: this.silentSince(), mark, ...this.progress, observedAt },
    };
  }

  private fingerprint() {
    return `${this.activity?.fingerprint} ${this.lastTimestamp}`;
  }

  /** The transcript dates the last progress only if nothing has been printed or streamed since. */
  private silentSince() {
    const isSilent = this.isStreaming && !this.isCompacting && this.activity?.hasOutput === false;
    return isSilent ? this.transcript?.midTurnAt : undefined;
  }

  private identify() {
    const { runId, lastEntryId } = this.transcript ?? {};
    if (this.kind !== 'agent') this.runId = lastEntryId && `${this.kind}:${lastEntryId}`;
    // Events may have overtaken the transcript.
    else if (runId && !(Number(runId) < Number(this.runId))) this.runId = runId;
  }

  /** What only a stream that was open at the time can know of calls. */
  private trackCalls(event: PiEvent) {
    if (event.type === 'message_start' && event.message.role === 'assistant') this.batch = [];
    if (event.type === 'tool_execution_start') {
      const { toolCallId: id, toolName: tool, args } = event;
      const position = this.batch?.filter((earlier) => earlier === tool).length;
      this.known.set(id, { ...toCall(id, tool, args, Date.now()), position });
      this.batch?.push(tool);
    }
    if (event.type === 'tool_execution_end') {
      const { toolCallId: id, toolName, result } = event;
      const ending = digest(JSON.stringify([toolName, this.known.get(id)?.args, result]));
      // Newer releases leave the result out, and then nothing shows that it is the same.
      this.endings = result ? [...this.endings, ending].slice(-repeatsThatWorry) : [];
      this.known.delete(id);
    }
  }

  private follow(event: PiEvent) {
    switch (event.type) {
      case 'message_start': {
        const { role, timestamp = 0 } = event.message;
        if (!isTurnRole(role)) return;
        this.lastTimestamp = Math.max(timestamp, this.lastTimestamp ?? 0);
        this.isStreaming = true;
        this.wait = undefined;
        if (role !== 'user') return;
        this.kind = 'agent';
        this.runId = event.message.timestamp?.toString();
        this.isOver = false;
        this.endings = [];
        return;
      }
      case 'auto_retry_start': {
        const { attempt, maxAttempts, errorMessage, delayMs } = event;
        const reason = msg('pi_wait_retry', attempt, maxAttempts, errorMessage);
        this.wait = { reason, until: Date.now() + delayMs };
        return;
      }
      case 'queue_update':
        this.queue = promptsOf(event);
        return;
      case 'compaction_start':
      case 'compaction_end':
        this.isCompacting = event.type === 'compaction_start';
        this.isOver ||= !this.isCompacting && this.kind === 'compaction';
        return;
      case 'agent_settled':
        this.isOver = true;
    }
  }
}
