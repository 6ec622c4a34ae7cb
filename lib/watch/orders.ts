import { findActor, findCall } from '../session/snapshot';
import { climb, unconfirmed } from '../stop/ladder';
import type { Journal, Order, Receipt } from '../stop/plan';
import { stopTargetOf } from './lead';
import { orderFor } from './view';
import type { Watcher } from './watcher';

async function run(watcher: Watcher, journal: Journal): Promise<Receipt> {
  const { ledger, address, surroundings } = watcher;
  const { order } = journal;
  const dossier = ledger.dossier(order.sessionId);
  const connection = await watcher.connection();
  return climb(journal, {
    read: () => watcher.readOne(order.sessionId),
    plan: (session) =>
      connection.plan(order, session, {
        stopIgnored: dossier.clocks[order.actorId]?.stopIgnored ?? false,
        handBack: (prompts) => surroundings.handedBack.add(address, order.sessionId, prompts),
      }),
    save(progress) {
      dossier.journal = progress;
      return watcher.publish();
    },
  });
}

async function carryOut(watcher: Watcher, journal: Journal) {
  const { ledger } = watcher;
  const { sessionId, actorId, action } = journal.order;
  const dossier = ledger.dossier(sessionId);
  dossier.journal = journal;
  dossier.receipt = undefined;
  void watcher.publish();

  const receipt = await run(watcher, journal).catch((error) => unconfirmed(journal, error));
  const clock = dossier.clocks[actorId];
  const wasIgnored = receipt.outcome === 'still-running' || receipt.outcome === 'needs-consent';
  if (clock && action === 'stop' && wasIgnored) clock.stopIgnored = true;
  ledger.rejudge(sessionId, Date.now());
  // The user has had their say on this incident, or auto-stop its one try.
  if (dossier.incident) dossier.incident.spared = true;
  dossier.journal = undefined;
  dossier.receipt = receipt;
  ledger.report(sessionId, 'receipt');
  watcher.poller.readSoon();
  await watcher.publish();
}

/** One ladder a session at a time: a second order, as from another tab, joins the first. */
export async function giveOrder(watcher: Watcher, order: Order, automatic = false) {
  if (watcher.ledger.dossier(order.sessionId).journal) return;
  const session = watcher.sessionView(order.sessionId);
  const actor = session && findActor(session, order.actorId);
  const blocker = actor && (findCall(actor, order.callId) ?? actor.finding.call);
  const call = blocker && { tool: blocker.tool, args: blocker.args };
  await carryOut(watcher, { order, call, startedAt: Date.now(), steps: [], automatic });
}

/** Goes on with a ladder that stopped to ask. There is no other way to a step that needs consent. */
export async function giveConsent(watcher: Watcher, sessionId: string) {
  const { receipt } = watcher.ledger.dossier(sessionId);
  if (receipt?.outcome !== 'needs-consent') return;
  const { order, call, steps } = receipt;
  await carryOut(watcher, { order, call, steps, startedAt: Date.now(), consented: true });
}

/** The ladders that an ended worker left. Call each to go on with it. */
export const unfinishedOrders = (watcher: Watcher) =>
  watcher.ledger.unfinished().flatMap((id) => {
    const { journal } = watcher.ledger.dossier(id);
    return journal ? [() => carryOut(watcher, journal)] : [];
  });

/** Acts only straight after a reading, so never on old knowledge. */
export function giveDueAutoStops(watcher: Watcher) {
  const { ledger } = watcher;
  for (const id of ledger.unfinished()) {
    const session = watcher.sessionView(id);
    const actor = session && stopTargetOf(session);
    if (!actor || session.autoStopAt === undefined) {
      // So that switching auto-stop on gives the whole countdown, however old the incident is.
      const { incident } = ledger.dossier(id);
      if (incident) incident.countedFrom = Date.now();
      continue;
    }
    if (session.autoStopAt > Date.now()) {
      if (session.autoStopAt - Date.now() < 10_000) watcher.poller.readAt(session.autoStopAt);
      continue;
    }
    ledger.autoStops = [...ledger.autoStops, Date.now()].slice(-10);
    void giveOrder(watcher, orderFor('stop', session, actor), true);
  }
}
