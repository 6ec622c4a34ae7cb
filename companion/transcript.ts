import crypto from 'node:crypto';
import { type Entry, isTurn, type Live, type Message, shortened, textOf } from './pi-web.ts';
import type { TranscriptReport } from './reports.ts';

/** About eight steps. A larger batch is sent whole. */
const messagesKept = 16;
const textKept = 1000;

/** Its start and its end. What lies between is told from any other text by a fingerprint. */
function cut(text: string) {
  if (text.length <= textKept) return text;
  const hash = crypto.createHash('sha1').update(text).digest('base64url').slice(0, 10);
  return `${text.slice(0, textKept / 2)}\n[${hash}]\n${text.slice(-textKept / 2)}`;
}

/** As pi-web's own route for transcripts gives it. */
function messageOf(entry: Entry): Message | [] {
  const { type, message, content, usage, tokensBefore, firstKeptEntryId } = entry;
  const custom = { role: 'custom', timestamp: Date.parse(entry.timestamp) };
  if (type === 'custom_message') return { ...custom, content };
  if (type !== 'compaction') return message ?? [];
  return { ...custom, customType: type, usage, details: { tokensBefore, firstKeptEntryId } };
}

/** Only what Unstick reads. */
function brief(message: Message) {
  const { role, customType, timestamp, toolCallId, isError, stopReason, errorMessage } = message;
  const { content, usage } = message;
  const blocks = Array.isArray(content) && role === 'assistant' ? content : undefined;
  const fields = {
    ...{ role, customType, timestamp, toolCallId, isError, stopReason, errorMessage },
    usage: usage && { totalTokens: usage.totalTokens, cost: { total: usage.cost?.total } },
    details: customType && message.details,
    content: blocks?.map((it) => ({ ...it, thinkingSignature: undefined })) ?? textOf(content),
  };
  return shortened(fields, cut);
}

const subagentOf = ({ toolName, details }: Pick<Message, 'toolName' | 'details'>) =>
  (toolName === 'Agent' && details?.sessionId) || [];

/** What a session's transcript says of its newest run. */
export class Transcript {
  private leafId?: string | null;
  private messages: Message[] = [];
  /** Where the run begins among them, and when. */
  private start = 0;
  private startedAt?: number;
  /** By message. The stream tells by their identity which it has sent. */
  private briefs = new Map<Message | number | undefined, unknown>();
  /** The run's subagents, by id. One that has ended is unloaded after a while. */
  private readonly subagents = new Map<string, Transcript | undefined>();
  private readonly live: Live;

  constructor(live: Live) {
    this.live = live;
  }

  report(find: (id: string) => Transcript | undefined): TranscriptReport {
    this.update();
    const { messages, startedAt } = this;
    const run = messages.slice(this.start);
    const awaited = [...(this.live.activeToolEvents?.values() ?? [])].map(
      ({ toolName, partialResult }) => ({ toolName, details: partialResult?.details }),
    );
    for (const id of [...run, ...awaited].flatMap(subagentOf)) {
      this.subagents.set(id, find(id) ?? this.subagents.get(id));
    }
    const subagents = [...this.subagents.values()];
    const all = [run, ...subagents.map((it) => it?.since(startedAt ?? 0) ?? [])].flat();
    const sum = (figures: (number | undefined)[]) =>
      figures.reduce((a, b) => (b === undefined ? a : (a ?? 0) + b), undefined);
    return {
      runId: startedAt?.toString(),
      totals: {
        steps: all.filter(({ role }) => role === 'assistant').length,
        tokens: sum(all.map(({ usage }) => usage?.totalTokens)),
        cost: sum(all.map(({ usage }) => usage?.cost?.total)),
        subagents: subagents.length,
        // The subagents of the package pi-subagents are other processes.
        isPartial:
          subagents.includes(undefined) ||
          run.some(({ toolName, usage }) => toolName === 'subagent' && !usage),
      },
      messages: [...this.briefs.values()],
    };
  }

  private since(time: number) {
    this.update();
    return this.messages.filter(({ timestamp = 0 }) => timestamp >= time);
  }

  /** Reports are made twice a second, and a transcript can be long. */
  private update() {
    const { sessionManager } = this.live.inner;
    const leafId = sessionManager.getLeafId?.();
    if (leafId && leafId === this.leafId) return;
    this.leafId = leafId;
    const messages = sessionManager.getBranch().flatMap(messageOf);
    this.messages = messages;
    // A prompt begins a run, and so does an extension's message once the run before has ended.
    const own = messages.filter(({ customType }) => customType !== 'compaction');
    const first = own.findLast(
      ({ role }, at) =>
        role === 'user' ||
        (role === 'custom' && /^(stop|aborted)$/.test(own[at - 1]?.stopReason ?? '')),
    );
    if (first?.timestamp !== this.startedAt) this.subagents.clear();
    this.start = first ? messages.lastIndexOf(first) : 0;
    this.startedAt = first?.timestamp;
    const from = messages.slice(0, 1 - messagesKept).findLastIndex(isTurn);
    this.briefs = new Map(
      messages.slice(Math.max(0, from)).map((message) => {
        const key = message.role === 'custom' ? message.timestamp : message;
        return [key, this.briefs.get(key) ?? brief(message)];
      }),
    );
  }
}
