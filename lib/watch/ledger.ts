import type { BlindSpan } from '../session/clock';
import type { Circumstances } from '../session/diagnose';
import type { Session } from '../session/snapshot';
import { tidy } from '../session/tidy';
import { minute, second } from '../time';
import {
  chronicle,
  type Dossier,
  emptyDossier,
  examineActors,
  type News,
  windClocks,
} from './dossier';
import type { ActorView } from './view';

/** Longer than an ended worker stays away, so a longer gap between readings was sleep. */
const sleepGapMs = 45 * second;
const receiptLifeMs = 10 * minute;

export interface SavedLedger {
  readAt?: number;
  blind: BlindSpan[];
  dossiers: [string, Dossier][];
  autoStops: number[];
}

export interface Entry {
  session: Session;
  actors: ActorView[];
  /** When the reading that gave it began. */
  asOf: number;
}

/** What is known of one server's sessions. No I/O: readings and the time are handed in. */
export class Ledger {
  readonly entries = new Map<string, Entry>();
  readAt?: number;
  blind: BlindSpan[];
  autoStops: number[];
  private readonly dossiers: Map<string, Dossier>;
  private news: { sessionId: string; kind: News }[] = [];
  private wasOffline = false;

  constructor(
    private readonly limits: () => Circumstances['limitsFor'],
    saved?: SavedLedger,
  ) {
    this.readAt = saved?.readAt;
    this.blind = saved?.blind ?? [];
    this.autoStops = saved?.autoStops ?? [];
    this.dossiers = new Map(saved?.dossiers);
  }

  dossier(id: string) {
    const dossier = this.dossiers.get(id) ?? emptyDossier();
    this.dossiers.set(id, dossier);
    return dossier;
  }

  /** The sessions that must be read to their end, whether or not a tab shows them. */
  unfinished() {
    return [...this.dossiers]
      .filter(([, { clocks, journal }]) => journal || Object.keys(clocks).length > 0)
      .map(([id]) => id);
  }

  /** Takes a reading of the whole server that began at `readAt`. */
  absorbAll(sessions: Session[], readAt: number, now: number) {
    this.noteGap(now);
    this.readAt = readAt;
    this.wasOffline = false;
    for (const session of sessions) this.absorb(session, now, readAt);

    const present = new Set(sessions.map(({ id }) => id));
    for (const [id, dossier] of this.dossiers) {
      if (dossier.receipt && now - dossier.receipt.endedAt > receiptLifeMs) {
        if (dossier.receipt.outcome !== 'needs-consent') dossier.receipt = undefined;
      }
      if (present.has(id) || dossier.journal || (this.entries.get(id)?.asOf ?? 0) > readAt)
        continue;
      this.entries.delete(id);
      dossier.clocks = {};
      if (!dossier.receipt) this.dossiers.delete(id);
    }
  }

  /** Takes one session, from a reading that began at `readAt` or else from a stream. */
  absorb(raw: Session, now: number, readAt?: number) {
    const asOf = readAt ?? now;
    const known = this.entries.get(raw.id);
    if (known && readAt !== undefined && readAt < known.asOf) return;
    this.noteGap(now);
    const session = tidy(raw);
    windClocks(this.dossier(session.id), session, now, readAt);
    this.judge(session, now, readAt === undefined ? (known?.asOf ?? asOf) : asOf);
  }

  /** Judges a session anew after its dossier was changed. */
  rejudge(id: string, now: number) {
    const entry = this.entries.get(id);
    this.noteGap(now);
    if (entry) this.judge(entry.session, now, entry.asOf);
  }

  noteOffline() {
    this.wasOffline = true;
  }

  report(sessionId: string, kind: News) {
    this.news.push({ sessionId, kind });
  }

  takeNews() {
    return this.news.splice(0);
  }

  save(): SavedLedger {
    const { readAt, blind, autoStops } = this;
    const worthKeeping = ({ clocks, journal, receipt, incident }: Dossier) =>
      journal || receipt || incident || Object.keys(clocks).length > 0;
    const dossiers = [...this.dossiers].filter(([, dossier]) => worthKeeping(dossier));
    return { readAt, blind, autoStops, dossiers };
  }

  private judge(session: Session, now: number, asOf: number) {
    const dossier = this.dossier(session.id);
    const circumstances = { now, blind: this.blind, limitsFor: this.limits() };
    const actors = examineActors(dossier, session, circumstances);
    this.entries.set(session.id, { session, actors, asOf });
    for (const kind of chronicle(dossier, session, actors, now)) this.report(session.id, kind);
  }

  private noteGap(now: number) {
    const from = this.readAt;
    if (from === undefined || !(this.wasOffline || now - from > sleepGapMs)) return;
    const earlier = this.blind.filter(([start]) => start !== from);
    this.blind = [...earlier, [from, now] satisfies BlindSpan].slice(-20);
  }
}
