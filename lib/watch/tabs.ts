import type { Presence } from '@/lib/model/presence';
import { minute, second } from '@/lib/model/time';

/** Time enough for tabs to reload, or to find a restarted worker. */
export const reconnectMs = 2 * second;
/** With no key or pointer for this long, a tab that is in front has nobody before it. */
const awayMs = 2 * minute;

/** The open tabs of one server. */
export class Tabs {
  private readonly present = new Map<number, Presence>();

  get size() {
    return this.present.size;
  }

  has(tabId: number) {
    return this.present.has(tabId);
  }

  /** Returns whether the change calls for a poll. */
  set(tabId: number, presence: Presence) {
    const before = this.present.get(tabId);
    const [wanted, shown] = [this.wanted(), this.shown()];
    this.present.set(tabId, presence);
    const wantsMore =
      this.wanted().some((id) => !wanted.includes(id)) ||
      this.shown().some((id) => !shown.includes(id));
    const hasNews = JSON.stringify(before?.facts) !== JSON.stringify(presence.facts);
    return !before || wantsMore || hasNews || before.isBusy !== presence.isBusy;
  }

  /** A reloaded page may connect before the old one's port has closed. */
  delete(tabId: number, last: Presence) {
    if (this.present.get(tabId) === last) this.present.delete(tabId);
  }

  /** Visible ones first: they are never frozen. */
  ids() {
    return this.visibleFirst().map(([tabId]) => tabId);
  }

  shown() {
    return this.visibleFirst().flatMap(([, { sessionId }]) => sessionId ?? []);
  }

  wanted() {
    const others = this.visibleFirst().flatMap(([, { otherSessionIds }]) => otherSessionIds);
    return [...new Set([...this.shown(), ...others])];
  }

  showing(sessionId: string) {
    return this.visibleFirst().find(([, presence]) => presence.sessionId === sessionId)?.[0];
  }

  get(tabId: number) {
    return this.present.get(tabId);
  }

  /** The tab that has a session in front of the user. */
  inFront(sessionId: string) {
    return this.all().find((tab) => tab.sessionId === sessionId && tab.isVisible && tab.hasFocus);
  }

  /** Somebody is at the machine, and has the session in front of them. */
  isLookingAt(sessionId: string) {
    const tab = this.inFront(sessionId);
    return tab !== undefined && Date.now() - (tab.activeAt ?? Date.now()) < awayMs;
  }

  /** A tab that can show another session, and lose nothing by that. */
  spare() {
    return this.visibleFirst().find(([, { mayLeave }]) => mayLeave)?.[0];
  }

  all() {
    return [...this.present].map(([tabId, presence]) => ({ ...presence, tabId }));
  }

  private visibleFirst() {
    return [...this.present].sort(([, a], [, b]) => Number(b.isVisible) - Number(a.isVisible));
  }
}
