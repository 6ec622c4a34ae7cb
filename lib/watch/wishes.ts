import { stopGraceMs } from '../session/clock';
import { minute } from '../time';
import type { Dossier } from './dossier';
import type { Watcher } from './watcher';

// What the user can say of a session without anything being sent to its server.

const snoozeMs = 5 * minute;

function amend(watcher: Watcher, sessionId: string, change: (dossier: Dossier) => void) {
  change(watcher.ledger.dossier(sessionId));
  watcher.ledger.rejudge(sessionId, Date.now());
  return watcher.publish();
}

export function noteStopPressed(watcher: Watcher, sessionId: string, actorId: string, at: number) {
  const { clocks } = watcher.ledger.dossier(sessionId);
  const clock = clocks[actorId] ?? { progressAt: at };
  if (clock.stopPressedAt !== undefined) return;
  clocks[actorId] = { ...clock, stopPressedAt: at };
  // The first reading learns which run was meant, the second whether it ended.
  if (clock.runId === undefined) watcher.poller.readSoon();
  void watcher.checkAt(at + stopGraceMs, sessionId);
  return watcher.publish();
}

export const keepWaiting = (watcher: Watcher, sessionId: string) =>
  amend(watcher, sessionId, (dossier) => {
    dossier.receipt = undefined;
    for (const clock of Object.values(dossier.clocks)) {
      clock.stopPressedAt = clock.stopIgnored = undefined;
      clock.snoozedUntil = Date.now() + snoozeMs;
    }
  });

export const follow = (watcher: Watcher, sessionId: string, actorId: string | undefined) =>
  amend(watcher, sessionId, (dossier) => {
    dossier.following = actorId;
    dossier.followedEnd = undefined;
  });

export const spare = (watcher: Watcher, sessionId: string) =>
  amend(watcher, sessionId, ({ incident }) => {
    if (incident) incident.spared = true;
  });

export const dismiss = (watcher: Watcher, sessionId: string) =>
  amend(watcher, sessionId, (dossier) => {
    const { receipt } = dossier;
    // Declining leaves the user with a running session, and the receipt says what comes next.
    const isPlea = receipt?.outcome === 'needs-consent';
    dossier.receipt = isPlea
      ? { ...receipt, outcome: 'still-running', consent: undefined }
      : undefined;
    dossier.followedEnd = undefined;
  });
