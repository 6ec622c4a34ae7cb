import { msg } from '@/lib/model/message';
import type { RunKind } from '../details';
import { Activity } from './activity';
import { mayPrint } from './calls';
import { type AgentState, type Features, promptsOf } from './client';
import { isProse, longestRetryPauseMs, type PiEvent } from './events';
import { isTurn } from './messages';
import { OpenCalls } from './open-calls';
import { Run, retryWait } from './run';
import type { Transcript } from './transcript';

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

/** A run as its own event stream shows it. */
export class StreamedRun extends Run {
  /** The stream told of its end, so whatever runs now must be read anew. */
  isOver = false;
  /** The server's timestamp of the newest message that was heard of. */
  lastTimestamp?: number;
  /** Absent while no stream can be heard. */
  activity?: Activity;
  /** The last that was heard, for the next replay to be compared with. */
  private lastActivity?: Activity;
  private progress?: { at: number; mark: string };
  /** Until its transcript has been read, that may still end with an earlier run. */
  private isRead = false;
  /** The reply that the model is writing. */
  private replyId?: string;
  private readonly open = new OpenCalls();

  constructor(
    transcript: Transcript,
    private readonly features: Features,
  ) {
    super(transcript);
  }

  get runId() {
    const { runId, lastEntryId } = this.transcript;
    if (!this.isRead) return undefined;
    return this.kind === 'agent' ? runId : lastEntryId && `${this.kind}:${lastEntryId}`;
  }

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
  }

  /** Its transcript has just been read. */
  applyTranscript() {
    const { lastTimestamp } = this.transcript;
    const isAhead = lastTimestamp > (this.lastTimestamp ?? Infinity);
    this.lastTimestamp = Math.max(lastTimestamp, this.lastTimestamp ?? 0);
    this.isRead = true;
    if (!isAhead) return;
    this.wait = undefined;
    this.noteProgress();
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

  /** `isUnbroken` if nothing was missed since its transcript was read. */
  applyLive(event: PiEvent, isUnbroken: boolean) {
    const ended = event.type === 'message_end' || event.type === 'whole_message';
    const message = ended ? event.message?.whole : 'result' in event && event.result;
    if (message && isUnbroken) this.transcript.hear(message);
    // A `!` command beside the agent says nothing of the agent.
    if (event.type === 'bash_execution_update' && this.kind === 'agent' && this.isStreaming) return;
    this.open.applyLive(event);
    const isProgress = this.activity?.apply(event);
    this.follow(event);
    if (isProgress) this.noteProgress();
  }

  /** What was last heard was of an earlier run. */
  forgetActivity() {
    this.activity = undefined;
    this.noteProgress();
  }

  /** The mark lets a new worker tell whether the run has moved since the last one saw it. */
  noteProgress() {
    this.progress = { at: Date.now(), mark: this.fingerprint() };
  }

  calls() {
    const { open, features } = this;
    return open.list(this.recordedCalls(), this.activity).map((call) => ({
      ...call,
      hidesOutput: call.hidesOutput || (!features.sendsOutput && mayPrint(call.tool)),
      // A call that has finished must not go past its limit.
      timeoutMs: open.isInDoubt ? undefined : call.timeoutMs,
    }));
  }

  /** `wasLive` if a stream showed all that happened up to this look. */
  endLook(wasLive: boolean) {
    // Until the agent starts, open calls are those that a restart left.
    const isBeforeStart = this.activity && !this.isStreaming;
    this.open.endLook(isBeforeStart ? [] : this.recordedCalls(), this.activity, wasLive);
    if (this.needsStream && !wasLive) this.noteProgress();

    const { last, lastTimestamp, movedAt = Date.now() } = this.transcript;
    if (last?.stopReason !== 'error' || lastTimestamp !== this.lastTimestamp) return;
    if (!this.isStreaming || this.isCompacting || !this.activity?.isEmpty) return;
    // The event that told of the retry is not replayed.
    const retryAfter = last.errorMessage ?? '';
    const reason = msg('pi_wait_retry_unseen', retryAfter);
    this.wait ??= { reason, until: movedAt + longestRetryPauseMs, retryAfter };
  }

  protected state() {
    const { activity, open } = this;
    const mark = activity && this.isRead ? this.fingerprint() : undefined;
    // The transcript may date a step that no look has told apart from the one before.
    const at = Math.max(this.silentSince() ?? 0, this.progress?.at ?? 0) || undefined;
    return {
      progress: { at, mark: this.progress?.mark ?? mark },
      dialog: activity?.dialogs.values().next().value,
      doubted: open.isInDoubt ? open.list(this.recordedCalls(), activity) : [],
    };
  }

  private recordedCalls() {
    return this.kind === 'agent' && this.isRead ? this.transcript.openCalls : [];
  }

  private fingerprint() {
    return `${this.activity?.fingerprint} ${this.lastTimestamp}`;
  }

  /** The transcript dates the last progress only if nothing has been printed or streamed since. */
  private silentSince() {
    const isSilent = this.isStreaming && !this.isCompacting && this.activity?.hasOutput === false;
    const { isMidTurn, movedAt } = this.transcript;
    return isSilent && this.isRead && isMidTurn ? movedAt : undefined;
  }

  private follow(event: PiEvent) {
    const { reader } = this.transcript;
    switch (event.type) {
      case 'message_start':
      case 'whole_message': {
        const { role, timestamp = 0, whole } = event.message;
        if (!isTurn(event.message)) return;
        this.lastTimestamp = Math.max(timestamp, this.lastTimestamp ?? 0);
        this.isStreaming = true;
        this.wait = undefined;
        if (role === 'user') [this.kind, this.isOver] = ['agent', false];
        if (role !== 'assistant') return;
        const prose = `${whole?.reasoning ?? ''}${whole?.text ?? ''}`;
        this.replyId = String(timestamp);
        return reader.addTextTail(this.replyId, prose, prose.length);
      }
      case 'message_update': {
        const { type = '', delta = '' } = event.assistantMessageEvent ?? {};
        // Older releases don't replay the start of a reply that is under way.
        this.replyId ??= String(Date.now());
        if (isProse(type)) reader.addText(this.replyId, delta);
        return;
      }
      case 'auto_retry_start':
        this.wait = retryWait(event, Date.now() + event.delayMs);
        return;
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
