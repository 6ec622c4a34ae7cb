import type { DecisionsReport } from './reports.ts';

/** Longer than a Continue takes to show. After that, a look at the session tells enough. */
const claimLifeMs = 30_000;
const sessionsKept = 50;

/** What the user has decided in one browser, for all the others. It outlives an unloading. */
export class Decisions {
  /** By session, oldest first. */
  private readonly decided = new Map<string, DecisionsReport>();
  private claims: { id: string; key: string; claimant: string; at: number }[] = [];

  sessionIds() {
    return [...this.decided.keys()];
  }

  report(id: string) {
    return this.decided.get(id);
  }

  /** A Cancel is not undone by a later stop of the same run. */
  noteWish(id: string, runId: string, wish: 'stop' | 'leave-alone') {
    const earlier = this.report(id)?.run;
    if (earlier?.id !== runId || earlier.wish === 'stop')
      this.note(id, { run: { id: runId, wish } });
  }

  keepStopped(id: string, isKeptStopped: boolean) {
    if (isKeptStopped || this.report(id)?.isKeptStopped) this.note(id, { isKeptStopped });
  }

  /** Whether this browser is the first that asks to continue that end of a run. */
  claim(id: string, key: string, claimant: string) {
    this.claims = this.claims.filter(({ at }) => Date.now() - at < claimLifeMs);
    const first = this.claims.find((claim) => claim.id === id && claim.key === key);
    if (!first) this.claims.push({ id, key, claimant, at: Date.now() });
    return !first || first.claimant === claimant;
  }

  private note(id: string, changes: DecisionsReport) {
    const report = { ...this.report(id), ...changes };
    this.decided.delete(id);
    this.decided.set(id, report);
    for (const old of this.sessionIds().slice(0, -sessionsKept)) this.decided.delete(old);
  }
}
