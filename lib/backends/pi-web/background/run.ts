import { msg } from '@/lib/model/message';
import type { Actor, Wait } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import type { RunKind } from '../details';
import { Activity } from './activity';
import { mayPrint, type PiCall } from './calls';
import { type AgentState, type Features, promptsOf } from './client';
import { longestRetryPauseMs, type PiEvent } from './events';
import { OpenCalls } from './open-calls';
import { RunLoops } from './run-loops';
import { isTurnRole, type Transcript } from './transcript';

/** pi gives up on a silent model after 300 s, and tries again. */
export const modelThresholds = { stuckMs: 330 * second };

/** Progress of a kind that is never replayed. */
const isLiveProgress = ({ type }: PiEvent) =>
  type === 'message_update' || type === 'tool_execution_end' || type === 'nested_call';

function kindOf(state: AgentState, before: RunKind): RunKind {
  // Newer releases run a `!` command beside the agent. Their own Stop takes the agent first.
  if (state.isStreaming) return 'agent';
  if (state.isBashRunning) return 'shell';
  // They also hold a prompt that is sent during a compaction, and count it as running.
  const isHeld = before === 'compaction' || Boolean(state.queuedMessages?.length);
  return state.isCompacting && (!state.isPromptRunning || isHeld) ? 'compaction' : 'agent';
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

  private readonly open = new OpenCalls();
  private readonly loops = new RunLoops();
  private wait?: Wait;
  private isCompacting = false;

  constructor(private readonly features: Features) {}

  /** No replay shows its output, so nothing is known of a time without a stream. */
  get needsStream() {
    if (this.kind === 'shell' || this.open.withoutReplay.some(({ tool }) => mayPrint(tool))) {
      return true;
    }
    return this.activity?.replaysReply === false && this.calls().length === 0;
  }

  applyState(state: AgentState) {
    this.kind = kindOf(state, this.kind);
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
    this.loops.applyTranscript(transcript);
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

    const { lastTimestamp = Infinity } = this;
    this.open.beginLook(events);
    for (const event of events) {
      activity.apply(event);
      this.follow(event);
    }
    if (!activity.isEmpty) {
      this.wait = undefined;
      this.isStreaming = true;
    }

    // What happens while a replay is awaited comes with it, and the transcript then seems no newer.
    const hasMoved = events.some(isLiveProgress) || (this.lastTimestamp ?? 0) > lastTimestamp;
    if (hasMoved || (earlier && activity.isAheadOf(earlier))) this.noteProgress();
    return !earlier || activity.calls.size === 0 || !activity.hasSameCalls(earlier);
  }

  applyLive(event: PiEvent) {
    // A `!` command beside the agent says nothing of the agent.
    if (event.type === 'bash_execution_update' && this.kind === 'agent' && this.isStreaming) return;
    this.open.applyLive(event);
    const isProgress = this.activity?.apply(event);
    this.follow(event);
    if (isProgress) this.noteProgress();
  }

  /** The mark lets a new worker tell whether the run has moved since the last one saw it. */
  noteProgress() {
    this.progress = { at: Date.now(), mark: this.fingerprint() };
  }

  calls(): PiCall[] {
    const calls = this.open.list(this.recordedCalls(), this.activity);
    // A call that has finished must not go past its limit.
    return this.open.isInDoubt ? calls.map((call) => ({ ...call, timeoutMs: undefined })) : calls;
  }

  /** `wasLive` if a stream showed all that happened up to this look. */
  endLook(wasLive: boolean) {
    // Until the agent starts, open calls are those that a restart left.
    const isBeforeStart = this.activity && !this.isStreaming;
    this.open.endLook(isBeforeStart ? [] : this.recordedCalls(), this.activity, wasLive);
    if (this.needsStream && !wasLive) this.noteProgress();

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
    const progress = { at: this.silentSince(), mark, ...this.progress, observedAt };
    const { until, notes } = this.unknowns();
    if (until > (progress.at ?? 0)) progress.at = Math.min(until, Date.now());
    return {
      phase: 'running',
      runId: this.runId,
      work: isShell ? msg('pi_work_shell') : compacting,
      thresholds: isShell ? undefined : modelThresholds,
      wait: this.wait,
      question: this.activity?.dialogs.values().next().value,
      loop: this.kind === 'agent' && this.isStreaming ? this.loops.loop(this.calls()) : undefined,
      progress,
      notes: notes.length > 0 ? notes : undefined,
    };
  }

  /** What this server doesn't tell of the calls, and until when silence therefore proves nothing. */
  private unknowns() {
    const { activity, features, open } = this;
    const calls = open.list(this.recordedCalls(), activity);
    const hidden = calls.filter(
      ({ id, tool }) =>
        activity?.calls.get(id)?.hidesOutput || (!features.sendsOutput && mayPrint(tool)),
    );
    const ends = [
      ...hidden.map(({ startedAt, timeoutMs }) => startedAt + (timeoutMs ?? Infinity)),
      ...(open.isInDoubt ? calls : []).map(({ startedAt, timeoutMs = 0 }) => startedAt + timeoutMs),
    ];
    const notes = [
      ...(hidden.length > 0 ? [msg('pi_output_hidden')] : []),
      ...(open.isInDoubt ? [msg('pi_batch_in_doubt')] : []),
    ];
    return { until: Math.max(0, ...ends), notes };
  }

  private recordedCalls() {
    return this.kind === 'agent' ? (this.transcript?.openCalls ?? []) : [];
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

  private follow(event: PiEvent) {
    this.loops.apply(event);
    switch (event.type) {
      case 'message_start':
      case 'whole_message': {
        const { role, timestamp = 0 } = event.message;
        if (!isTurnRole(role)) return;
        this.lastTimestamp = Math.max(timestamp, this.lastTimestamp ?? 0);
        this.isStreaming = true;
        this.wait = undefined;
        if (role !== 'user') return;
        this.kind = 'agent';
        this.runId = event.message.timestamp?.toString();
        this.isOver = false;
        return;
      }
      case 'auto_retry_start': {
        const { attempt = '?', maxAttempts = '?', errorMessage, delayMs } = event;
        const reason = msg('pi_wait_retry', attempt, maxAttempts, errorMessage);
        this.wait = { reason, until: Date.now() + delayMs };
        return;
      }
      case 'tool_execution_update':
        this.features.sendsOutput = true;
        return;
      case 'queue_update':
        this.queue = promptsOf(event);
        return;
      case 'compaction_start':
      case 'compaction_end':
        this.isCompacting = event.type === 'compaction_start';
        this.wait = undefined;
        this.isOver ||= !this.isCompacting && this.kind === 'compaction';
        return;
      case 'agent_settled':
        this.isOver = true;
    }
  }
}
