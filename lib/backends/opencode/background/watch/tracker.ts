import { pathOf } from '@/lib/backends/kit/opencode/paths';
import { second } from '@/lib/model/time';
import type { SessionInfo, ToolPart, UserRequest } from '../schema';
import type { Cache } from './cache';
import { Transcript } from './transcript';
import { childIdOf, isOpen, toolCallOf, toolParts } from './turns';

/** OpenCode reports a session as idle a moment before it closes the calls that it aborted. */
export const windDownMs = 2 * second;

/** One session. It tells what belongs to the present run from what earlier ones left behind. */
export class Tracker {
  /** Absent if there is no such session. */
  info?: SessionInfo;
  transcript: Transcript;
  /** Events would leave holes in a transcript whose earlier messages are still to be read. */
  isFollowed = false;
  readonly resources;

  // What was seen to happen, which the server doesn't record.
  progressAt?: number;
  endedAt = 0;
  /** When it began to wait for a permission. */
  askedAt = 0;
  /** The assistant's last message from before this run, which a restart may have left open. */
  previousMessageId?: string;

  constructor(
    readonly id: string,
    readonly cache: Cache,
  ) {
    const { client, requests } = cache;
    this.transcript = new Transcript(cache.runIds, cache.local);
    this.resources = {
      info: requests.resource(
        () => client.session(id),
        (info) => Object.assign(this, { info }),
      ),
      tail: requests.resource(
        () => client.tail(id),
        (messages) => {
          this.transcript.messages = messages;
          this.isFollowed = true;
          this.readTurns();
        },
      ),
    };
  }

  get title() {
    return this.info?.title || this.id;
  }

  get path() {
    return pathOf(this.cache.client.http.origin, this.id, this.info?.directory);
  }

  get directory() {
    return this.cache.directories.of(this.info?.directory ?? '');
  }

  /** Absent while it is idle. */
  get status() {
    return this.cache.statuses.get(this.id);
  }

  /** The message that the assistant is writing. */
  get liveMessage() {
    const reply = this.transcript.lastReply;
    if (!reply || reply.info.id === this.previousMessageId) return undefined;
    const isLive = this.status
      ? reply.info.time.completed === undefined
      : Date.now() - this.endedAt < windDownMs && toolParts(reply).some(isOpen);
    return isLive ? reply : undefined;
  }

  get liveParts() {
    return toolParts(this.liveMessage).filter(isOpen);
  }

  get runningCalls() {
    const parts = this.liveParts.filter(({ state }) => state.status === 'running');
    return parts.map((part) => toolCallOf(part, this.cache.local));
  }

  get openParts() {
    return this.transcript.messages.flatMap(toolParts).filter(isOpen);
  }

  get isRunning() {
    return this.status !== undefined || this.liveMessage !== undefined;
  }

  /** The requests that the session really waits on. */
  get pendingRequests() {
    const requests = [...this.cache.userRequests.values()];
    return requests.filter((request) => request.sessionID === this.id && this.waitsOn(request));
  }

  /** Requests of the session and its subagents that nothing waits on, and that can be rejected. */
  get leftRequests() {
    return [...this.cache.userRequests.values()].filter(({ sessionID }) => {
      const asker = this.cache.sessions.of(sessionID);
      // Rejecting a permission would reject those that its session does wait on.
      return asker.lineage().includes(this.id) && asker.pendingRequests.length === 0;
    });
  }

  /** Its id and those of the sessions above it, as far as they are known. */
  lineage() {
    const ids = new Set([this.id]);
    for (const id of ids) ids.add(this.cache.sessions.get(id)?.info?.parentID ?? id);
    return [...ids];
  }

  childOf(part: ToolPart | undefined) {
    return part && this.cache.sessions.get(childIdOf(part) ?? '');
  }

  /** Calls recorded as running that nothing runs. A subagent's come before the call that began it. */
  orphans(above: Tracker[] = []): ToolPart[] {
    if (above.includes(this)) return [];
    const live = this.liveParts;
    return this.openParts
      .filter((part) => !live.includes(part))
      .flatMap((part) => [...(this.childOf(part)?.orphans([...above, this]) ?? []), part]);
  }

  /** For a session that is gone, or whose turns the user has taken back. */
  forgetTurns() {
    this.transcript = new Transcript(this.cache.runIds, this.cache.local);
    this.isFollowed = false;
  }

  readTurns() {
    const { lastReply, laterPrompt } = this.transcript;
    const isNewRun = laterPrompt !== undefined || lastReply?.info.id === this.previousMessageId;
    this.transcript.read(isNewRun && this.status !== undefined);
  }

  private waitsOn({ tool }: UserRequest) {
    if (!tool) return this.isRunning;
    const message = this.liveMessage;
    if (message?.info.id !== tool.messageID) return false;
    // A request can be announced before its call is.
    return toolParts(message).every((part) => part.callID !== tool.callID || isOpen(part));
  }
}
