import { second } from '../../../time';
import type { ToolPart, UserRequest } from '../schema';
import type { Mirror } from '../watch/mirror';
import { childIdOf, isOpen, lastReply, openParts, toolParts } from './transcript';

/** OpenCode reports a session as idle a moment before it closes the calls that it aborted. */
export const windDownMs = 2 * second;
/** A page that is set to accept permissions by itself does so within this time, even when hidden. */
export const autoAcceptMs = 2 * second;

/** Tells what belongs to the present run from what earlier ones left behind. */
export class Runs {
  constructor(
    readonly mirror: Mirror,
    private readonly now = Date.now(),
  ) {}

  tail(id: string) {
    return this.mirror.tails.get(id) ?? [];
  }

  /** The message that the assistant is writing. */
  liveMessage(id: string) {
    const reply = lastReply(this.tail(id));
    const { endedAt = 0, previousMessageId } = this.mirror.signs.get(id) ?? {};
    if (!reply || reply.info.id === previousMessageId) return undefined;
    const isLive = this.mirror.statuses.has(id)
      ? reply.info.time.completed === undefined
      : this.now - endedAt < windDownMs && openParts([reply]).length > 0;
    return isLive ? reply : undefined;
  }

  liveParts(id: string) {
    const message = this.liveMessage(id);
    return message ? openParts([message]) : [];
  }

  isRunning(id: string) {
    return this.mirror.statuses.has(id) || this.liveMessage(id) !== undefined;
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
    const requests = [...this.mirror.requests.values()];
    return requests.filter((request) => request.sessionID === id && this.isAwaited(request));
  }

  /** The request that the user has to answer. */
  requestForUser(id: string) {
    const askedAt = this.mirror.signs.get(id)?.askedAt ?? 0;
    return this.now - askedAt < autoAcceptMs ? undefined : this.pendingRequests(id)[0];
  }

  /** Requests of the session and its subagents that nothing waits on, and that can be rejected. */
  leftRequests(id: string) {
    return [...this.mirror.requests.values()].filter(
      ({ sessionID }) =>
        // Rejecting a permission would reject those that its session does wait on.
        this.mirror.lineage(sessionID).includes(id) && this.pendingRequests(sessionID).length === 0,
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
