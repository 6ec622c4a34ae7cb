import { digest } from '@/lib/model/digest';
import type { EarlyEnd, Usage } from '@/lib/model/snapshot';
import type { Fields, Message, Reply, Retry, ToolItem } from '../schema';
import type { Edit } from './events';

const finishedCallsKept = 12;

/** Its times are the server's. */
export interface ToolCall {
  /** A provider's ids need not differ from message to message. */
  key: string;
  replyId: string;
  name: string;
  status: 'streaming' | 'running' | 'finished';
  input: Fields;
  ranAt?: number;
  endedAt?: number;
  /** A fingerprint. */
  result?: string;
  /** On a reply's first call. */
  usage?: Usage;
}

export const callKey = (replyId: string, id: string) => `${replyId} ${id}`;

export const isReply = (message: Message): message is Reply => message.type === 'assistant';
export const isTool = (item: { type: string }): item is ToolItem => item.type === 'tool';
const resultOf = ({ content, error }: { content?: unknown; error?: unknown }) =>
  digest(JSON.stringify([content, error]));

/** A refusal by the user ends a run with no `idle` message. Only its words tell it from a shutdown. */
const wasRefused = ({ state }: ToolItem) =>
  state.status === 'error' && /"aborted".*\buser\b/i.test(JSON.stringify(state.error) ?? '');

function callOf(replyId: string, { id, name, state, time }: ToolItem): ToolCall {
  const call = { key: callKey(replyId, id), replyId, name, ranAt: time.ran };
  if (state.status === 'streaming') return { ...call, status: 'streaming', input: {} };
  if (state.status === 'running') return { ...call, status: 'running', input: state.input };
  const { input = {} } = state;
  return { ...call, status: 'finished', input, endedAt: time.completed, result: resultOf(state) };
}

/** What matters of the last messages of a session's newest run, kept current by events. */
export class Transcript {
  /** The assistant's newest message. */
  replyId?: string;
  retry?: Retry;
  /** Oldest first. */
  calls: ToolCall[];
  /** Its last run was seen to its end. */
  readonly hasEnded: boolean;

  constructor(
    messages: Message[],
    readonly earlyEnd?: EarlyEnd,
  ) {
    const run = messages.slice(messages.findLastIndex(({ type }) => type === 'idle') + 1);
    const replies = run.filter(isReply);
    const last = replies.at(-1);
    this.replyId = last?.id;
    this.retry = last?.retry;
    this.calls = replies.flatMap(({ id, content, tokens = 0, cost }) =>
      content.filter(isTool).map((item, at) => ({
        ...callOf(id, item),
        usage: at === 0 ? { tokens, cost } : undefined,
      })),
    );
    this.hasEnded = run.length === 0 || (last?.content.filter(isTool).some(wasRefused) ?? false);
  }

  get openCalls() {
    return this.calls.filter(
      ({ replyId, status }) => replyId === this.replyId && status !== 'finished',
    );
  }

  /** An edit may come twice. False if it doesn't fit, and so an earlier one was missed. */
  apply(edit: Edit) {
    if (edit.type === 'session.retry.scheduled') {
      this.retry = { at: edit.at, error: edit.error };
      return true;
    }
    if (edit.type === 'session.step.ended') {
      const first = this.calls.find(({ replyId }) => replyId === edit.assistantMessageID);
      if (first) first.usage = { tokens: edit.tokens ?? 0, cost: edit.cost };
      return true;
    }
    if (edit.assistantMessageID !== this.replyId) {
      this.replyId = edit.assistantMessageID;
      this.retry = undefined;
      this.calls = this.calls.slice(-finishedCallsKept);
    }
    if (edit.type === 'session.step.started') return true;

    const key = callKey(edit.assistantMessageID, edit.id);
    const call = this.calls.find((one) => one.key === key);
    if (edit.type === 'session.tool.input.started') {
      const { assistantMessageID: replyId, name } = edit;
      if (!call) this.calls.push({ key, replyId, name, status: 'streaming', input: {} });
      return true;
    }
    if (!call || call.status === 'finished') return call !== undefined;
    if (edit.type === 'session.tool.called') {
      Object.assign(call, { status: 'running', input: edit.input, ranAt: edit.created });
    } else if (edit.type !== 'session.tool.progress') {
      Object.assign(call, { status: 'finished', endedAt: edit.created, result: resultOf(edit) });
    }
    return true;
  }
}
