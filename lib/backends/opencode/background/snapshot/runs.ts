import { autoAcceptMs } from '@/lib/backends/kit/opencode/schema';
import { second } from '@/lib/model/time';
import type { ToolPart, UserRequest } from '../schema';
import type { Cache } from '../watch/cache';
import { childIdOf, isOpen, lastReply, openParts, toolParts } from './transcript';

/** OpenCode reports a session as idle a moment before it closes the calls that it aborted. */
export const windDownMs = 2 * second;

/** Tells what belongs to the present run from what earlier ones left behind. */
export class Runs {
  constructor(
    readonly cache: Cache,
    private readonly now = () => Date.now(),
  ) {}

  tail(id: string) {
    return this.cache.tails.get(id) ?? [];
  }

  /** The message that the assistant is writing. */
  liveMessage(id: string) {
    const reply = lastReply(this.tail(id));
    const { endedAt = 0, previousMessageId } = this.cache.observations.get(id) ?? {};
    if (!reply || reply.info.id === previousMessageId) return undefined;
    const isLive = this.cache.statuses.has(id)
      ? reply.info.time.completed === undefined
      : this.now() - endedAt < windDownMs && openParts([reply]).length > 0;
    return isLive ? reply : undefined;
  }

  liveParts(id: string) {
    const message = this.liveMessage(id);
    return message ? openParts([message]) : [];
  }

  isRunning(id: string) {
    return this.cache.statuses.has(id) || this.liveMessage(id) !== undefined;
  }

  /** Calls recorded as running that nothing runs. A subagent's come before the call that began it. */
  orphans(id: string, above: string[] = []): ToolPart[] {
    if (above.includes(id)) return [];
    const live = this.liveParts(id);
    return openParts(this.tail(id))
      .filter((part) => !live.includes(part))
      .flatMap((part) => {
        const childId = childIdOf(part);
        return [...(childId ? this.orphans(childId, [...above, id]) : []), part];
      });
  }

  /** The requests that the session really waits on. */
  pendingRequests(id: string) {
    const requests = [...this.cache.requests.values()];
    return requests.filter((request) => request.sessionID === id && this.isAwaited(request));
  }

  /** The request that the user has to answer. */
  requestForUser(id: string) {
    const askedAt = this.cache.observations.get(id)?.askedAt ?? 0;
    return this.now() - askedAt < autoAcceptMs ? undefined : this.pendingRequests(id)[0];
  }

  /** Requests of the session and its subagents that nothing waits on, and that can be rejected. */
  leftRequests(id: string) {
    return [...this.cache.requests.values()].filter(
      ({ sessionID }) =>
        // Rejecting a permission would reject those that its session does wait on.
        this.cache.lineage(sessionID).includes(id) && this.pendingRequests(sessionID).length === 0,
    );
  }

  private isAwaited({ sessionID, tool }: UserRequest) {
    if (!this.isRunning(sessionID)) return false;
    if (!tool) return true;
    const message = this.liveMessage(sessionID);
    if (message?.info.id !== tool.messageID) return false;
    // A request can be announced before its call is.
    return toolParts([message]).every((part) => part.callID !== tool.callID || isOpen(part));
  }
}
