/** What a tab tells the worker of itself. */
export interface Presence {
  backend: string;
  sessionId?: string;
  otherSessionIds: string[];
  /** The page believes that its session runs. */
  isBusy: boolean;
  isVisible: boolean;
  hasFocus: boolean;
}

/** The open tabs of one server. */
export class Tabs {
  private readonly present = new Map<number, Presence>();

  get size() {
    return this.present.size;
  }

  /** Returns whether the change calls for a reading. */
  set(tabId: number, presence: Presence) {
    const before = this.present.get(tabId);
    const [wanted, shown] = [this.wanted(), this.shown()];
    this.present.set(tabId, presence);
    const wantsMore =
      this.wanted().some((id) => !wanted.includes(id)) ||
      this.shown().some((id) => !shown.includes(id));
    return !before || wantsMore || before.isBusy !== presence.isBusy;
  }

  /** A reloaded page may say hello before the old one's goodbye arrives. */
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

  sessionIn(tabId: number) {
    return this.present.get(tabId)?.sessionId;
  }

  isLookingAt(sessionId: string) {
    return [...this.present.values()].some(
      (tab) => tab.sessionId === sessionId && tab.isVisible && tab.hasFocus,
    );
  }

  private visibleFirst() {
    return [...this.present].sort(([, a], [, b]) => Number(b.isVisible) - Number(a.isVisible));
  }
}
