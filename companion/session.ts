import timers from 'node:timers/promises';
import { Call } from './call.ts';
import { endedText, outputGraceMs, runGuarded, words } from './guard.ts';
import type { AgentEvent, Live, Result, Tool } from './pi-web.ts';
import { intercept, textOf, unansweredCalls } from './pi-web.ts';
import { Progress } from './progress.ts';
import { currentCall } from './spawns.ts';
import type { Supervisor } from './supervisor.ts';
import { Transcript } from './transcript.ts';

/** One loaded session: its calls, and the ways to end them. */
export class Session {
  /** Those in flight. */
  readonly calls = new Map<string, Call>();
  readonly progress = new Progress();
  readonly transcript: Transcript;
  /** pi records a parallel batch only once all of it has ended. These ended early. */
  private readonly results = new Map<string, Result>();
  /** Ended with no guard around them, so their results have yet to say so. */
  private readonly unlabelled = new Map<string, Call>();
  private readonly guarded = new WeakSet<Tool>();

  readonly id: string;
  readonly live: Live;
  private readonly supervisor: Supervisor;
  private readonly lifetime: AbortSignal;

  constructor(id: string, live: Live, supervisor: Supervisor, lifetime: AbortSignal) {
    this.id = id;
    this.live = live;
    this.supervisor = supervisor;
    this.lifetime = lifetime;
    this.transcript = new Transcript(live);
    if (live.inner.isStreaming) this.adoptCalls();
    live.inner.subscribe((event) => lifetime.aborted || this.onEvent(event));
  }

  /** For a Stop. A guarded call hears of it by its signal. Returns whether any process was told. */
  endUntagged() {
    const untagged = [...this.calls.values()].filter((call) => call.isUntagged && !call.endedBy);
    return untagged.map((call) => this.endUnguarded(call, 'stop')).includes(true);
  }

  skip(callId: string) {
    const call = this.calls.get(callId);
    if (!call || call.endedBy) return;
    if (call.abort) {
      call.endedBy = 'skip';
      return call.abort.abort();
    }
    if (!this.endUnguarded(call, 'skip')) this.spare(call);
  }

  /** Tells the model something, and starts no turn. */
  tell(content: string) {
    const message = { customType: 'unstick', content, display: false };
    return this.live.inner.sendCustomMessage?.(message, { triggerTurn: false });
  }

  /** Frees it where an abort can't. It is unloaded, and pi-web loads it afresh when it is next used. */
  async settle(hasBusyNeighbours: boolean) {
    const { live } = this;
    const aborted = live.inner.abort().catch(() => {});
    if (this.endUntagged()) await Promise.race([aborted, timers.setTimeout(2 * outputGraceMs)]);
    if (!live.isRunning()) return;

    // A hook that returns late would otherwise start the agent, where nobody could see or stop it.
    const refuse = () => Promise.reject(new Error(words.stop));
    Object.assign(live.inner.agent, { prompt: refuse, continue: refuse });
    // Extensions may share one helper process between sessions and end it on any shutdown.
    if (hasBusyNeighbours) live.sessionShutdownEmitted = true;
    await Promise.race([live.shutdown().catch(() => {}), timers.setTimeout(outputGraceMs)]);
    live.destroy();

    // Only now, when the abandoned run can no longer write a second result.
    this.closeCalls((call) => (call ? endedText(call) : words.lost));
    // Each Stop that was ignored is still waiting, and holds one of the page's six connections.
    live.inner._resolveIdleWait?.();
  }

  repair() {
    this.closeCalls(() => words.interrupted);
    this.live.sessionShutdownEmitted = true;
    this.live.destroy();
  }

  /** It is no longer loaded. */
  close() {
    for (const call of this.calls.values()) this.supervisor.remove(call);
  }

  private endUnguarded(call: Call, how: Call['endedBy']) {
    call.endedBy = how;
    this.unlabelled.set(call.id, call);
    return this.supervisor.end(call);
  }

  /** Nothing could be done to it, so it goes on as it was. */
  private spare(call: Call) {
    call.endedBy = undefined;
    this.unlabelled.delete(call.id);
  }

  private adoptCalls() {
    const { activeToolEvents } = this.live;
    for (const { id, name, args, recordedAt } of unansweredCalls(this.live)) {
      if (activeToolEvents?.has(id) === false) continue;
      const call = new Call(this.id, id, name, args, recordedAt);
      call.partial = activeToolEvents?.get(id)?.partialResult;
      if (call.partial) call.updatedAt = Date.now();
      this.calls.set(id, call);
      this.supervisor.add(call);
    }
  }

  private guard(tool: Tool & { name?: string }) {
    if (this.guarded.has(tool)) return;
    this.guarded.add(tool);
    intercept(tool, 'execute', this.lifetime, (execute) => async (id, args, signal, ...rest) => {
      // A call that a tool makes itself has no place in the transcript.
      const call = this.calls.get(id) ?? new Call(this.id, id, tool.name ?? '', args);
      call.abort = new AbortController();
      call.parent = currentCall.getStore();
      const ending = AbortSignal.any([call.abort.signal, ...(signal ? [signal] : [])]);
      await this.supervisor.awaitTurn(call, ending);
      try {
        if (ending.aborted) throw new Error(endedText(call));
        const end = () => this.supervisor.end(call);
        return await runGuarded(call, ending, end, (own) => execute(id, args, own, ...rest));
      } finally {
        this.supervisor.remove(call);
      }
    });
  }

  private onEvent(event: AgentEvent) {
    const { type, toolCallId: id = '', toolName = '', message, parentToolCallId } = event;
    const call = this.calls.get(id);
    this.progress.onEvent(event);
    if (type === 'message_update') return;
    for (const tool of this.live.inner.agent.state.tools) this.guard(tool);

    if (type === 'tool_execution_start' && !parentToolCallId) {
      this.calls.set(id, new Call(this.id, id, toolName, event.args));
    } else if (type === 'tool_execution_update' && call) {
      Object.assign(call, { partial: event.partialResult, updatedAt: Date.now() });
    } else if (type === 'tool_execution_end' && call) {
      this.results.set(id, { ...event.result, isError: event.isError });
      this.calls.delete(id);
      this.supervisor.remove(call);
    } else if (type === 'message_start' && message) {
      const ended = this.unlabelled.get(message.toolCallId ?? '');
      // pi records this very object once its listeners have seen it.
      if (ended) Object.assign(message, failure(endedText(ended, textOf(message.content))));
    } else if (type === 'turn_end') {
      this.results.clear();
      this.unlabelled.clear();
    }
  }

  private closeCalls(reasonFor: (call: Call | undefined) => string) {
    for (const { id, name } of unansweredCalls(this.live)) {
      const [ended, result] = [this.unlabelled.get(id), this.results.get(id)];
      const labelled = ended && result && failure(endedText(ended, textOf(result.content)));
      const kept: Result = labelled ?? result ?? failure(reasonFor(this.calls.get(id)));
      this.live.inner.sessionManager.appendMessage({
        role: 'toolResult',
        toolCallId: id,
        toolName: name,
        content: kept.content ?? [],
        details: kept.details,
        isError: kept.isError ?? false,
        timestamp: Date.now(),
      });
    }
  }
}

const failure = (text: string) => ({ content: [{ type: 'text', text }], isError: true });
