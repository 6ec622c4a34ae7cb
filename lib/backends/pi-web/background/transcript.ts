import * as v from 'valibot';
import type { TranscriptReport } from '@/companion/reports';
import { optional } from '@/lib/backends/kit/polling';
import { RunTotals } from '@/lib/backends/kit/run-totals';
import { latest, localTimeOf } from '@/lib/backends/kit/times';
import type { Actor } from '@/lib/model/snapshot';
import { TurnReader } from '@/lib/model/turns/reader';
import type { PiCall } from './calls';
import type { Client } from './client';
import { beginsRun, isTurn, type Message, messageSchema, turnsOf } from './messages';

const timeOf = (messages: Message[]) =>
  messages.filter(isTurn).reduce((time, { timestamp = 0 }) => Math.max(time, timestamp), 0);
const keyOf = ({ role, timestamp, toolCallId }: Message) => `${role} ${timestamp} ${toolCallId}`;

interface Count {
  totals: RunTotals;
  isPartial?: boolean;
  /** The subagents that have ended, and whose last steps are not known. */
  unseenEnds: Set<string>;
  reported?: TranscriptReport['totals'];
}

const newCount = (reader: TurnReader): Count => ({
  totals: new RunTotals(reader),
  unseenEnds: new Set(),
});

interface ReadOptions {
  seenUpTo?: number;
  /**
   * Find out when the last reply ended. Its own timestamp is from before the model was asked, which
   * may be minutes earlier. Without this, its calls count from now.
   */
  date?: boolean;
}

/** One session's messages, from whichever source, as turns. It outlives a run, as some loops do. */
export class Transcript {
  reader = new TurnReader();
  /** Of the newest run. The companion's `reported` totals miss nothing. */
  count = newCount(this.reader);
  /** The timestamp of the message that began the newest run, if that was found. */
  runId?: string;
  lastEntryId?: string;
  /** The server's timestamp of the newest prompt, reply or result. */
  lastTimestamp = 0;
  /** When its last message ended, if that is known. */
  movedAt?: number;
  usedAt = Date.now();
  /** The last read went back by more pages, so what it knows of the end is that much older. */
  hasSearched = false;
  /** A page was lost on the way back to the run's prompt, so the next read looks again. */
  hasSearchFailed = false;
  /** From the last prompt or reply on. */
  private tail: Message[] = [];
  /** What a stream brings during a read comes after what that read brings. */
  private held?: Message[];

  constructor(
    readonly id: string,
    private readonly client: Client,
  ) {}

  get last() {
    return this.tail.findLast(isTurn);
  }

  /** The model, or a call, is yet to answer. */
  get isMidTurn() {
    return this.last?.role !== 'assistant' || this.last.stopReason === 'toolUse';
  }

  /** Finished siblings of a parallel batch are among them, until the whole batch ends. */
  get openCalls(): PiCall[] {
    return this.reader.openCalls.map((call) => ({
      ...call,
      startedAt: this.movedAt ?? Date.now(),
    }));
  }

  /** What its end means if nothing runs. */
  get end(): Pick<Actor, 'runId' | 'calls' | 'earlyEnd' | 'lastWords' | 'wasStopped'> {
    const { runId, openCalls: calls, last, tail } = this;
    if (!last?.timestamp) return { runId, calls };
    if (!this.isMidTurn) {
      const { earlyEnd, lastWords, wasStopped } = this.reader.atRest();
      return { runId, calls, earlyEnd, lastWords, wasStopped };
    }
    // The companion's settle leaves a result with no reply after it.
    if (last.text?.startsWith('Stopped by the user')) return { runId, calls, wasStopped: true };
    const at = this.client.http.localTime(last.timestamp);
    return { runId, calls, earlyEnd: { kind: 'restart', id: String(tail[0]?.timestamp), at } };
  }

  /** Returns whether there is such a session. */
  async read({ seenUpTo, date }: ReadOptions) {
    const { client, id, tail } = this;
    const held = this.held ?? [];
    this.held = held;
    const page = await client.messages(id, this.hasSearchFailed ? 0 : seenUpTo).finally(() => {
      this.held = undefined;
    });
    if (!page) return false;
    const { messages } = page;
    this.hasSearched = page.hasSearched;
    this.hasSearchFailed = page.hasSearchFailed;
    // The user has gone back to an earlier message.
    if (tail === this.tail && timeOf(messages) < this.lastTimestamp) {
      [this.reader, this.lastTimestamp] = [new TurnReader(), 0];
      this.count = newCount(this.reader);
    }
    this.lastEntryId = page.lastEntryId;
    this.take(messages);
    const keys = messages.map(keyOf);
    const recorded = held.findLastIndex((message) => keys.includes(keyOf(message)));
    for (const message of held.splice(0).slice(recorded + 1)) this.hear(message);

    const { last } = this;
    if (date && !this.movedAt && (this.openCalls.length > 0 || last?.stopReason === 'error')) {
      const at = await client.writtenAt(id).catch(optional('file time'));
      if (at && last === this.last) this.movedAt = Math.min(Date.now(), client.http.localTime(at));
    }
    return true;
  }

  /** Takes the message that follows the last, from a stream. */
  hear(message: Message) {
    if (this.held) this.held.push(message);
    else this.take([...this.tail, message]);
  }

  takeReport({ runId, totals, messages }: TranscriptReport) {
    const readable = messages.flatMap((it) =>
      v.parse(v.fallback(v.array(messageSchema), []), [it]),
    );
    if (readable.length > 0) this.take(readable);
    [this.runId, this.count.reported] = [runId, totals];
  }

  /** Takes consecutive messages. They may overlap those before, or leave a gap. */
  private take(messages: Message[]) {
    const localTime = localTimeOf(this.client.http);
    const { last, lastTimestamp } = this;
    this.usedAt = Date.now();
    this.reader.read(turnsOf(messages, localTime));
    // A slow response has been overtaken.
    if (timeOf(messages) < lastTimestamp) return;
    this.lastTimestamp = timeOf(messages);

    const start = messages.findLastIndex(beginsRun);
    const followsOn = messages.some((it) => isTurn(it) && (it.timestamp ?? 0) <= lastTimestamp);
    const known = (followsOn && Number(this.runId)) || undefined;
    const runId = latest(messages[start]?.timestamp, known)?.toString();
    if (runId && runId !== this.runId) this.count = newCount(this.reader);
    this.runId = runId;
    for (const { toolName, details } of messages.slice(start + 1)) {
      if (toolName === 'Agent') this.count.totals.addSubagent(details?.sessionId);
      // The subagents of the package pi-subagents are other processes.
      if (toolName === 'subagent') this.count.isPartial = true;
    }

    const from = messages.findLastIndex(({ role }) => role === 'assistant' || role === 'user');
    this.tail = messages.slice(Math.max(0, from));
    if (this.last?.role !== 'assistant') this.movedAt = localTime(this.last?.timestamp);
    else if (!last || keyOf(this.last) !== keyOf(last)) this.movedAt = undefined;
  }
}
