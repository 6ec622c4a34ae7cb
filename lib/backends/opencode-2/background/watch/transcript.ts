import { finishOf, tailLength, usageOf } from '@/lib/backends/kit/opencode/schema';
import { RunTotals } from '@/lib/backends/kit/run-totals';
import { type LocalTime, latest } from '@/lib/backends/kit/times';
import { TurnReader } from '@/lib/model/turns/reader';
import type { Prompt, Turn } from '@/lib/model/turns/turn';
import type { Message, Notice, Retry, ToolItem } from '../schema';
import type { Edit } from './events';
import { callId, isReply, resultOf, type Step, stepOf, toolsOf } from './turns';

const isIdle = (message: Message): message is Notice => message.type === 'idle';
const isTurn = ({ type }: Message) => ['user', 'assistant', 'compaction'].includes(type);

/** A refusal by the user ends a run with no `idle` message. Only its words tell it from a shutdown. */
const wasRefused = ({ state }: ToolItem) =>
  state.status === 'error' && /"aborted".*\buser\b/i.test(JSON.stringify(state.error) ?? '');

/** A session's newest run, read from its last messages and kept current by events. */
export class Transcript {
  readonly reader = new TurnReader();
  totals = new RunTotals(this.reader);
  /** Events would leave holes in a run whose earlier messages are still to be read. */
  isFollowed = false;
  /** The newest reply. */
  step?: Step;
  retry?: Retry;
  /** The run was seen to its end. Most end with an `idle` message, of this id. */
  hasEnded = false;
  endId?: string;
  /** The tools of the calls whose arguments are being written, by call. */
  private writing = new Map<string, string>();
  private earlierIds: string[] = [];
  private compactionId?: string;
  /** By the server's clock. */
  private startedAt = 0;

  constructor(private readonly local: LocalTime) {}

  get openCalls() {
    return this.endId ? [] : (this.step?.calls.filter(({ result }) => !result) ?? []);
  }

  get unwritten() {
    return this.endId ? undefined : [...this.writing.values()][0];
  }

  /** Takes the end of the transcript. `busy` is when the session's record says its last run began. */
  read(page: Message[], busy: number | undefined) {
    const before = page.slice(0, Math.max(0, page.findLastIndex(isTurn))).findLast(isIdle);
    const prompt = this.begin(latest(this.startedAt, busy, before?.time?.created) ?? 0);
    const isOlder = (it: Message) => {
      const sinceMs = (it.time?.created ?? Number.NaN) - this.startedAt;
      return it === before || sinceMs < 0 || (sinceMs === 0 && isIdle(it));
    };
    const run = page.slice(page.findLastIndex(isOlder) + 1);
    const [last, end] = [run.findLast(isReply), run.findLast(isIdle)];

    const turns = run.flatMap((message) => this.turnOf(message) ?? []);
    // It can fail before its model is asked.
    if (!last && end?.outcome === 'failed') turns.push({ kind: 'reply', id: end.id ?? '' });
    const step = turns.findLast((turn) => turn.kind === 'reply');
    if (step && end) {
      step.endedAt = this.local(end.time?.created);
      if (end.outcome === 'succeeded') step.finish ??= 'other';
      else step.finish = end.outcome === 'failed' ? 'error' : 'aborted';
      if (step.finish === 'error') step.error = end.error ?? last?.error;
    }
    const newest = turns.at(-1);
    if (newest?.kind === 'compaction' && end?.outcome === 'failed') newest.error = end.error;
    const isWhole = run.length < page.length || page.length < tailLength;
    const asked = isWhole && turns[0]?.kind === 'prompt' ? turns.shift() : undefined;
    this.reader.read(isWhole ? [{ ...asked, ...prompt }, ...turns] : turns, prompt);

    const unwritten = toolsOf(last).filter(({ state }) => state.status === 'streaming');
    this.follow(last && stepOf(last, this.local), last?.retry);
    this.writing = new Map(unwritten.map(({ id, name }) => [id, name]));
    this.earlierIds = run.flatMap((it) => (isReply(it) && (end || it !== last) ? it.id : []));
    this.hasEnded = end !== undefined || run.length === 0 || toolsOf(last).some(wasRefused);
    this.endId = end?.id;
  }

  /** A run has begun with a prompt of this text. It may be told twice. */
  start(at: number, text: string | undefined) {
    if (at > this.startedAt) this.reader.add({ ...this.begin(at), text });
  }

  /** An edit may come twice. False if it doesn't fit, and so an earlier one was missed. */
  apply(edit: Edit) {
    const at = this.local(edit.created);
    if (!this.isFollowed || (edit.created ?? this.startedAt) < this.startedAt) return true;
    if ('assistantMessageID' in edit) return this.editStep(edit, at);
    if (edit.type === 'session.retry.scheduled') this.retry = edit;
    else if (edit.type !== 'session.inbox.delivered') {
      // Its message takes its id from the first of its events.
      if (edit.type.endsWith('started')) this.compactionId = edit.eventId?.replace('evt', 'msg');
      const { compactionId: id } = this;
      if (id) this.reader.add({ kind: 'compaction', id, at, usage: usageOf(edit) });
    } else if (this.step && edit.inboxID && !this.endId) {
      this.reader.add({ kind: 'prompt', id: edit.inboxID, at, joinsRun: true });
    }
    return true;
  }

  private editStep(edit: Extract<Edit, { assistantMessageID: string }>, at: number | undefined) {
    const { type, assistantMessageID: id } = edit;
    if (this.earlierIds.includes(id)) return true;
    const step: Step =
      this.step?.id === id ? this.step : { kind: 'reply', id, at, text: '', calls: [] };
    if (step !== this.step) this.follow(step);
    if (type === 'session.text.ended') step.text = edit.text;
    if (type === 'session.reasoning.ended') step.reasoning = edit.text;
    if (type === 'session.step.ended') {
      Object.assign(step, { endedAt: at, finish: finishOf(edit.finish), usage: usageOf(edit) });
    }
    if ('id' in edit) {
      const key = callId(id, edit.id);
      const call = step.calls.find((it) => it.id === key);
      const tool = call?.tool ?? ('name' in edit ? edit.name : this.writing.get(edit.id));
      if (tool === undefined) return false;
      if (call || 'input' in edit) this.writing.delete(edit.id);
      else this.writing.set(edit.id, tool);
      if (!call && 'input' in edit)
        step.calls.push({ id: key, tool, input: edit.input, startedAt: at });
      if ('metadata' in edit && tool === 'subagent')
        this.totals.addSubagent(edit.metadata?.sessionID);
      if (type === 'session.tool.success' || type === 'session.tool.failed') {
        const result = resultOf(edit, type === 'session.tool.failed', at);
        step.calls = step.calls.map((it) => (it === call ? { ...it, result } : it));
        this.writing.delete(edit.id);
      }
    }
    this.reader.add({ ...step });
    return true;
  }

  private begin(at: number): Prompt {
    if (at !== this.startedAt) {
      this.totals = new RunTotals(this.reader);
      this.startedAt = at;
      this.follow(undefined);
    }
    this.isFollowed = true;
    return { kind: 'prompt', id: String(at), at: this.local(at || undefined), joinsRun: false };
  }

  private follow(step: Step | undefined, retry?: Retry) {
    Object.assign(this, { step, retry, writing: new Map(), hasEnded: false, endId: undefined });
  }

  /** It also notes the subagents that the message names. */
  private turnOf(message: Message): Turn | undefined {
    if (isReply(message)) {
      for (const { name, state } of toolsOf(message)) {
        if (name === 'subagent' && 'metadata' in state)
          this.totals.addSubagent(state.metadata?.sessionID);
      }
      return stepOf(message, this.local);
    }
    const { type, id, text, time } = message;
    const at = this.local(time?.created);
    if (id && type === 'user') return { kind: 'prompt', id, at, text, joinsRun: true };
    return id && type === 'compaction'
      ? { kind: type, id, at, usage: usageOf(message) }
      : undefined;
  }
}
