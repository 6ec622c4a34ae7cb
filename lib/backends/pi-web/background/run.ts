import { digest } from '@/lib/model/digest';
import { msg } from '@/lib/model/message';
import type { Actor, Question, Wait } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { type PiCall, toCall } from './calls';
import type { AgentState } from './client';
import type { PiEvent } from './events';
import type { Transcript } from './transcript';

const repeatsThatWorry = 3;
/** pi gives up on a silent model after 300 s, and tries again. */
const modelThresholds = { stuckMs: 330 * second };

interface LiveCall {
  tool: string;
  /** Absent for a call that was already under way when the stream opened. */
  seen?: PiCall;
  replayedArgs?: unknown;
  childId?: string;
  output?: string;
}

/** What is known of one running session: its transcript's end, brought up to date by events. */
export class Run {
  kind: 'agent' | 'shell' | 'compaction' = 'agent';
  runId?: string;
  state?: AgentState;
  /** The stream told of its end, so whatever runs now must be read anew. */
  isOver = false;
  /** When its stream last closed. Absent while one is open. */
  observedAt?: number = 0;
  progressAt?: number;
  private transcript?: Transcript;
  /** Only the stream knows which calls of a batch are still out. */
  private live?: Map<string, LiveCall>;
  /** The tools started so far for the last message, if it was watched from its start. */
  private batch?: string[];
  private readonly dialogs = new Map<string, Question>();
  private wait?: Wait;
  private isCompacting = false;
  private streamedLength = 0;
  private endings: string[] = [];
  private readonly firstSeenAt = Date.now();

  /** Changes whenever the run has moved, also between two looks at its stream. */
  get mark() {
    if (!this.live || !this.transcript) return undefined;
    const calls = [...this.live].map(([id, { output = '' }]) => id + output);
    return digest([...calls, this.streamedLength].join());
  }

  learn(transcript: Transcript, state: AgentState | undefined) {
    this.transcript = transcript;
    this.state = state;
    if (state) {
      const isAgent = state.isStreaming || state.isPromptRunning;
      this.isCompacting = state.isCompacting;
      this.kind = state.isBashRunning
        ? 'shell'
        : state.isCompacting && !isAgent
          ? 'compaction'
          : 'agent';
    }
    if (this.kind !== 'agent') this.runId = `${this.kind}:${transcript.lastEntryId}`;
    else if (transcript.runId) this.runId = transcript.runId;
  }

  /** A replayed event says what is under way, but not when it happened. */
  apply(event: PiEvent, isReplay: boolean, now: number) {
    const moved = this.fold(event, isReplay, now);
    if (moved && !isReplay) this.progressAt = now;
  }

  calls(): PiCall[] {
    const recorded = this.kind === 'agent' ? (this.transcript?.openCalls ?? []) : [];
    if (!this.live) return recorded;
    return [...this.live].map(([id, { tool, seen, replayedArgs, childId }]) => {
      const record = recorded.find((open) => open.id === id);
      const call = seen ?? record ?? toCall(id, tool, replayedArgs, this.firstSeenAt);
      return {
        ...call,
        childId: childId ?? call.childId,
        position: record?.position ?? call.position,
      };
    });
  }

  /** All of an actor but its calls, whose subagents a run doesn't know. */
  describe(): Omit<Actor, 'id' | 'calls'> {
    const isShell = this.kind === 'shell';
    const compacting = this.isCompacting ? msg('pi_work_compaction') : undefined;
    return {
      phase: 'running',
      runId: this.runId,
      work: isShell ? msg('pi_work_shell') : compacting,
      thresholds: isShell ? undefined : modelThresholds,
      wait: this.wait,
      question: [...this.dialogs.values()][0],
      repeating: this.endings.length === repeatsThatWorry && new Set(this.endings).size === 1,
      progress: {
        at: this.progressAt ?? this.silentSince(),
        mark: this.mark,
        // A shell's output is not replayed, so a look now and then shows nothing of it.
        observedAt: isShell && this.observedAt !== undefined ? 0 : this.observedAt,
      },
    };
  }

  /** The transcript dates the last progress only if nothing has been printed or streamed since. */
  private silentSince() {
    // Until the agent starts, the transcript still ends with the run before.
    if (!this.live || !this.state?.isStreaming || this.isCompacting) return undefined;
    const hasOutput =
      this.streamedLength > 0 || [...this.live.values()].some(({ output }) => output);
    return hasOutput ? undefined : this.transcript?.midTurnAt;
  }

  /** Returns whether the event is progress. */
  private fold(event: PiEvent, isReplay: boolean, now: number) {
    switch (event.type) {
      case 'connected':
        this.live = new Map();
        this.batch = undefined;
        this.dialogs.clear();
        this.streamedLength = 0;
        this.observedAt = undefined;
        return false;
      case 'message_start': {
        const { role, timestamp, content } = event.message;
        if (role === 'user') this.beginTurn(timestamp);
        if (role !== 'assistant') return true;
        this.wait = undefined;
        this.batch = [];
        this.streamedLength = content.map((block) => block.text + block.thinking).join('').length;
        return true;
      }
      case 'message_update':
        this.streamedLength += event.assistantMessageEvent.delta.length;
        return true;
      case 'message_end':
        this.streamedLength = 0;
        return true;
      case 'tool_execution_start': {
        const { toolCallId: id, toolName: tool, args } = event;
        const position = this.batch?.filter((earlier) => earlier === tool).length;
        const seen = isReplay ? undefined : { ...toCall(id, tool, args, now), position };
        this.batch?.push(tool);
        this.live?.set(id, { tool, seen, replayedArgs: seen ? undefined : args });
        return true;
      }
      case 'tool_execution_update': {
        const { content, details } = event.partialResult;
        const known = this.live?.get(event.toolCallId);
        const printed = content.map((block) => block.text).join('');
        const childId = event.toolName === 'Agent' ? details?.sessionId : undefined;
        const output = printed && !childId ? digest(printed) : undefined;
        this.live?.set(event.toolCallId, { ...known, tool: event.toolName, childId, output });
        return output !== known?.output;
      }
      case 'tool_execution_end': {
        const { args } = this.calls().find(({ id }) => id === event.toolCallId) ?? {};
        const ending = digest(JSON.stringify([event.toolName, args, event.result]));
        this.endings = [...this.endings, ending].slice(-repeatsThatWorry);
        this.live?.delete(event.toolCallId);
        return true;
      }
      case 'auto_retry_start': {
        const { attempt, maxAttempts, errorMessage, delayMs } = event;
        const reason = msg('pi_wait_retry', attempt, maxAttempts, errorMessage);
        this.wait = { reason, until: now + delayMs };
        return true;
      }
      case 'compaction_start':
      case 'compaction_end':
        this.isCompacting = event.type === 'compaction_start';
        this.isOver ||= !this.isCompacting && this.kind === 'compaction';
        return true;
      case 'extension_ui_request':
        if (event.closed) return this.dialogs.delete(event.id);
        this.dialogs.set(event.id, { text: event.title ?? msg('pi_question') });
        return false;
      case 'extension_ui_closed':
        return this.dialogs.delete(event.id);
      case 'agent_settled':
        this.isOver = true;
        return true;
      case 'bash_execution_update':
        return true;
    }
  }

  private beginTurn(timestamp: number | undefined) {
    this.kind = 'agent';
    this.runId = timestamp?.toString();
    this.isOver = false;
    this.endings = [];
  }
}
