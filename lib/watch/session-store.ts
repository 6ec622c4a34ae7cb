import type { Journal, Receipt } from '@/lib/model/action';
import { decisionsOf, isSameRun, judgeStop } from '@/lib/model/clock';
import { earlyEndLifeMs } from '@/lib/model/early-end';
import type { Failure } from '@/lib/model/failure';
import { faultOf } from '@/lib/model/fault';
import { sanitize } from '@/lib/model/sanitize';
import { findActor, type Session } from '@/lib/model/snapshot';
import { hour, minute } from '@/lib/model/time';
import { requestFor, type SessionView } from '@/lib/model/views';
import type { ServerMemory } from '@/lib/storage/busy-servers';
import { autoStopsPerHour } from '@/lib/storage/settings';
import { type ClosedEnds, endKey, isSettling } from './early-ends';
import { judge, type Rules } from './judge';
import { awaitsRestart, notePrompt } from './restarts';
import { mayHaveBeenSent, noteStoppedFault, spare } from './resumable';
import {
  advanceClocks,
  emptyRecord,
  hasExpired,
  isBusy,
  markUnreadable,
  type SessionEventKind,
  type SessionRecord,
} from './session-record';

const snoozeMs = 5 * minute;

export interface StoreDeps {
  rules(): Omit<Rules, 'isCapped'>;
  /** Whether the prompts of the app's page can be seen. */
  seesPrompts(): boolean;
  onChange(): void;
}

export interface SavedStore {
  records: [string, SessionRecord][];
  autoStops: number[];
  closedEnds?: ClosedEnds;
}

export interface SessionEvent {
  kind: SessionEventKind;
  session: SessionView;
}

/** The request that a snapshot came from. One from an event stream has none. */
interface Read {
  startedAt: number;
  /** It was of this very session, and showed any progress up to then. */
  isInspection?: boolean;
}

const hasSameRuns = (a: Session, b: Session) =>
  a.actors.every(({ id, phase, runId }) => {
    const other = findActor(b, id);
    return other?.phase === phase && isSameRun(other.runId, runId);
  });

const isUnfinished = (record: SessionRecord) =>
  isBusy(record) ||
  Boolean(record.failedRun || record.resumable?.isDue) ||
  isSettling(record, Date.now()) ||
  awaitsRestart(record, Date.now());

/** The one writer of a server's session state. Each change is judged, and then announced. */
export class SessionStore {
  private readonly records: Map<string, SessionRecord>;
  private readonly views = new Map<string, SessionView>();
  private autoStops: number[];
  private closedEnds: ClosedEnds;
  private events: SessionEvent[] = [];

  constructor(
    private readonly deps: StoreDeps,
    saved?: SavedStore,
  ) {
    this.records = new Map(saved?.records);
    this.autoStops = saved?.autoStops ?? [];
    this.closedEnds = { ...saved?.closedEnds };
    for (const [id, record] of this.records) {
      record.isPromptUnseen = true;
      this.judge(id, record);
    }
  }

  /** The state of a store whose watcher has ended, from what was kept of it. */
  static restore({ sessions, ...others }: ServerMemory): SavedStore {
    const entries = Object.entries(sessions);
    return {
      records: entries.map(([id, restored]) => [id, { ...emptyRecord(), restored }]),
      ...others,
    };
  }

  view(id: string) {
    return this.views.get(id);
  }

  allViews() {
    return [...this.views.values()];
  }

  snapshot(id: string) {
    return this.records.get(id)?.snapshot;
  }

  journals() {
    return [...this.records.values()].flatMap(({ journal }) => journal ?? []);
  }

  hasIncident(id: string) {
    return this.records.get(id)?.incident !== undefined;
  }

  wasStopIgnored(id: string, actorId: string) {
    return this.records.get(id)?.clocks[actorId]?.stopIgnored ?? false;
  }

  wasPromptedSince(id: string, time: number) {
    return (this.records.get(id)?.promptedAt ?? 0) >= time;
  }

  /** The stops that Keep stopped calls for. Each is given once. */
  takeHeldRuns() {
    return [...this.records].flatMap(([id, record]) => {
      const { hold, isHoldBroken, journal } = record;
      if (!isHoldBroken || journal) return [];
      record.isHoldBroken = undefined;
      const actor = findActor({ actors: this.view(id)?.actors ?? [] }, hold?.actorId);
      if (!hold || actor?.phase !== 'running') return [];
      hold.stops++;
      return requestFor('stop', { id }, actor);
    });
  }

  get isBusy() {
    return [...this.records.values()].some(isBusy);
  }

  /** The sessions to poll whether or not a tab shows them, nearest a threshold first. */
  unfinished() {
    const ids = [...this.records].filter(([, record]) => isUnfinished(record));
    const due = new Map(this.inspectionsDue().map(({ id, at }) => [id, at]));
    const dueAt = (id: string) => due.get(id) ?? Number.MAX_SAFE_INTEGER;
    return ids.map(([id]) => id).sort((a, b) => dueAt(a) - dueAt(b));
  }

  /** When each session next needs an inspection: for an alarm, a stop request or an auto-stop. */
  inspectionsDue() {
    return this.allViews().flatMap(({ id, actors, autoStopAt, journal }) => {
      const clocks = Object.values(this.records.get(id)?.clocks ?? {});
      const stops = clocks.flatMap(({ stopDueAt, stopIgnored }) =>
        stopIgnored ? [] : (stopDueAt ?? []),
      );
      const alarms = actors.flatMap(({ diagnosis }) => diagnosis.stuckAt ?? []);
      const at = Math.min(...stops, ...alarms, autoStopAt ?? Number.POSITIVE_INFINITY);
      return journal || !Number.isFinite(at) ? [] : [{ id, at, isStop: stops.includes(at) }];
    });
  }

  takeEvents() {
    return this.events.splice(0);
  }

  save(): SavedStore {
    const records = [...this.records].filter(([, it]) => isUnfinished(it) || it.receipt);
    return { records, autoStops: this.autoStops, closedEnds: this.closedEnds };
  }

  /** What must outlive the watcher. */
  memory(): ServerMemory {
    const decided = ({ restored, clocks }: SessionRecord) =>
      restored ??
      Object.fromEntries(Object.entries(clocks).map(([id, it]) => [id, decisionsOf(it)]));
    const busy = [...this.records].filter(([, record]) => isBusy(record) || record.failedRun);
    // An older end isn't news anyway.
    const recent = Object.entries(this.closedEnds).filter(
      ([, at]) => Date.now() - at < earlyEndLifeMs,
    );
    this.closedEnds = Object.fromEntries(recent);
    return {
      sessions: Object.fromEntries(busy.map(([id, record]) => [id, decided(record)])),
      autoStops: this.recentAutoStops(),
      ...(recent.length > 0 && { closedEnds: { ...this.closedEnds } }),
    };
  }

  /** Takes a poll of the whole server. */
  applyPoll(sessions: Session[], startedAt: number) {
    for (const session of sessions) this.applySnapshot(session, { startedAt });
    const present = new Set(sessions.map(({ id }) => id));
    for (const [id, { journal, readAt = 0 }] of this.records) {
      if (!present.has(id) && !journal && readAt <= startedAt) this.remove(id);
    }
    this.deps.onChange();
  }

  applySnapshot(raw: Session, read?: Read) {
    const session = sanitize(raw);
    const { readAt = 0, snapshot } = this.records.get(session.id) ?? {};
    // A slow inspection still shows progress, unless what overtook it showed another run.
    const isOfSameRuns = read?.isInspection && snapshot && hasSameRuns(snapshot, session);
    if (read && read.startedAt < readAt && !isOfSameRuns) return;

    this.update(session.id, (record) => {
      if (session.failure) {
        markUnreadable(record, session, Date.now());
        return;
      }
      const events = advanceClocks(record, session, this.closedEnds, Date.now());
      if (read) record.readAt = Math.max(readAt, read.startedAt);
      if (read?.isInspection) {
        record.inspectedAt = read.startedAt;
        for (const clock of Object.values(record.clocks)) judgeStop(clock, read.startedAt);
      }
      return events;
    });
  }

  /** The whole server can't be read. Its sessions keep their clocks. */
  markOffline(failure: Failure) {
    for (const id of this.records.keys()) {
      this.update(id, (record) => {
        record.failure = failure;
      });
    }
  }

  /** Gives up on the sessions that can't be read. */
  dropOffline() {
    for (const [id, { failure, journal }] of this.records) if (failure && !journal) this.remove(id);
    this.deps.onChange();
  }

  /** For a change of settings, or of the auto-stop count. */
  rejudge() {
    for (const id of this.records.keys()) this.update(id, () => undefined);
  }

  /** The app's page asked for a stop, of a run that may not be known yet. */
  noteStopRequest(id: string, actorId: string) {
    this.update(id, (record) => {
      const clock = record.clocks[actorId];
      if (!clock) {
        const stopped = { endedAt: Date.now(), wasStopped: true };
        record.lastRuns = { ...record.lastRuns, [actorId]: stopped };
        return;
      }
      clock.wasToldToStop = true;
      // The app's own Stop goes on to a prompt that was sent during the run.
      const hasQueued = (record.promptedAt ?? 0) > (clock.seenFrom ?? 0);
      const actor = findActor({ actors: this.view(id)?.actors ?? [] }, actorId);
      this.noteStop(record, actorId, { fault: actor && faultOf(actor.diagnosis) }, hasQueued);
    });
  }

  notePrompt(id: string, at: number) {
    this.update(id, (record) => void notePrompt(record, at));
  }

  /** Keep stopped, or with no actor, its end. */
  hold(id: string, actorId: string | undefined) {
    this.update(id, (record) => {
      const at = Date.now();
      record.restart = undefined;
      record.hold = actorId === undefined ? undefined : { actorId, at, stops: 0 };
      if (actorId === undefined) return;
      record.isHoldBroken = actorId in record.clocks;
      record.stop = { ...record.stop, actorId, at, mayBePrompted: false };
    });
  }

  /** That stop was of the present run, and should work within `graceMs` of its arrival. */
  expectStop(id: string, actorId: string, arrivedAt: number, graceMs: number) {
    this.update(id, ({ clocks }) => {
      clocks[actorId] = { progressAt: Date.now(), ...clocks[actorId], wasToldToStop: true };
      if (clocks[actorId].stopDueAt !== undefined) return;
      Object.assign(clocks[actorId], { stopArrivedAt: arrivedAt, stopDueAt: arrivedAt + graceMs });
    });
  }

  keepWaiting(id: string) {
    const { actors = [] } = this.view(id) ?? {};
    this.update(id, (record) => {
      record.receipt = undefined;
      for (const [actorId, clock] of Object.entries(record.clocks)) {
        clock.stopDueAt = clock.stopIgnored = undefined;
        clock.snoozedUntil = Date.now() + snoozeMs;
        const { loop } = findActor({ actors }, actorId)?.diagnosis ?? {};
        if (loop && loop.kind !== 'text') clock.acceptedLoop = loop.id;
      }
    });
  }

  follow(id: string, actorId: string | undefined) {
    this.update(id, (record) => {
      record.following = actorId;
      record.followedEnd = undefined;
    });
  }

  /** Holds for as long as the stuck runs last. */
  cancelAutoStop(id: string) {
    const stuck = this.view(id)?.actors.filter(({ diagnosis }) => diagnosis.state === 'stuck');
    this.update(id, ({ clocks, resumable }) => {
      if (resumable) spare(resumable);
      for (const [actorId, clock] of Object.entries(clocks)) {
        if (!stuck?.length || findActor({ actors: stuck }, actorId)) clock.isSpared = true;
      }
    });
  }

  dismiss(id: string) {
    this.update(id, (record) => {
      const { receipt } = record;
      // Declining leaves the user with a running session, and the receipt says what comes next.
      record.receipt = receipt?.consent && {
        ...receipt,
        outcome: 'still-running',
        consent: undefined,
      };
      record.followedEnd = record.restart = undefined;
      if (!receipt?.consent) this.closeEnd(id, record);
    });
  }

  saveJournal(journal: Journal) {
    const { request, fault, automatic } = journal;
    const { action, sessionId, actorId } = request;
    const { journal: earlier, resumable, incident } = this.records.get(sessionId) ?? {};
    const isSequel = action === 'continue' ? resumable?.isDue : incident?.wasSkipTried;
    const isNewAutoStop = automatic && !earlier && !isSequel;
    this.update(sessionId, (record) => {
      if (action === 'stop' && !earlier) this.noteStop(record, actorId, journal);
      // Any other action may itself begin a run.
      if (action !== 'stop' && action !== 'end' && record.stop) record.stop.mayBePrompted = true;
      if (action === 'continue' && !earlier)
        record.hold = record.restart = record.lastRuns = undefined;
      record.wasCarriedOn = automatic && action !== 'stop';
      if (action === 'continue' && !automatic) record.faults = undefined;
      if (isNewAutoStop && fault) record.faults = [...(record.faults ?? []), fault.key].slice(-50);
      record.journal = journal;
      record.receipt = undefined;
    });
    if (!isNewAutoStop) return;
    this.autoStops = [...this.recentAutoStops(), Date.now()];
    this.rejudge();
  }

  finishAction(receipt: Receipt) {
    const { request, outcome, automatic } = receipt;
    this.update(request.sessionId, ({ clocks }) => {
      const clock = clocks[request.actorId];
      if (!clock || request.action === 'end' || !isSameRun(clock.runId, request.runId)) return;
      if (outcome === 'cancelled' && (automatic || request.action === 'stop'))
        clock.isSpared = true;
      if (request.action !== 'stop' || receipt.steps.length === 0) return;
      if (outcome === 'still-running' || outcome === 'needs-consent') clock.stopIgnored = true;
    });
    this.update(request.sessionId, (record) => {
      const { incident, resumable } = record;
      // Auto-stop leaves an incident alone once the user has acted on it, or it has itself tried.
      if (incident && automatic && request.action === 'skip') incident.wasSkipTried = true;
      else if (incident && (!automatic || receipt.steps.length > 0)) incident.wasActedOn = true;
      const isContinue = request.action === 'continue' && resumable?.id === request.offerId;
      const isRepaired = request.action === 'repair' && outcome === 'settled';
      const isDealtWith = isRepaired || (isContinue && mayHaveBeenSent(receipt));
      if (isDealtWith) this.closeEnd(request.sessionId, record);
      else if (resumable && (isContinue || outcome !== 'settled')) spare(resumable);
      record.journal = undefined;
    });
    // Set last, so that it is announced as it is, even if the next snapshot outdates it.
    const [record, view] = [this.records.get(request.sessionId), this.view(request.sessionId)];
    if (!record || !view) return;
    record.receipt = receipt;
    const session = { ...view, receipt };
    this.views.set(request.sessionId, session);
    this.events.push({ kind: 'receipt', session });
  }

  private noteStop(
    record: SessionRecord,
    actorId: string,
    { fault, automatic }: Pick<Journal, 'fault' | 'automatic'>,
    hasQueued = false,
  ) {
    const carriesOn = this.deps.rules().carriesOn && !this.isCapped;
    if (fault) noteStoppedFault(record, actorId, fault, { wasAutomatic: automatic, carriesOn });
    const { runId } = record.clocks[actorId] ?? {};
    const mayBePrompted = hasQueued || !this.deps.seesPrompts();
    record.stop = { actorId, runId, at: Date.now(), mayBePrompted };
  }

  private update(id: string, change: (record: SessionRecord) => SessionEventKind[] | undefined) {
    const record = this.records.get(id) ?? emptyRecord();
    this.records.set(id, record);
    this.judge(id, record, change(record) ?? []);
    this.deps.onChange();
  }

  private judge(id: string, record: SessionRecord, kinds: SessionEventKind[] = []) {
    if (!record.snapshot) return;
    const rules = { ...this.deps.rules(), isCapped: this.isCapped };
    const { view, events } = judge(record, record.snapshot, rules, Date.now());
    this.views.set(id, view);
    for (const kind of [...kinds, ...events]) this.events.push({ kind, session: view });
  }

  /** Ends the news of an early end, and its offer, for good. */
  private closeEnd(id: string, record: SessionRecord) {
    const { actorId, endId } = record.failedRun ?? {};
    if (actorId && endId) this.closedEnds[endKey(id, actorId, { id: endId })] = Date.now();
    record.failedRun = record.resumable = undefined;
  }

  /** A receipt stays for a while, for a tab that comes back to its session. */
  private remove(id: string) {
    const { receipt, resumable } = this.records.get(id) ?? {};
    this.views.delete(id);
    if (receipt && !hasExpired(receipt, Date.now()) && !receipt.consent) {
      this.records.set(id, { ...emptyRecord(), receipt, resumable });
    } else this.records.delete(id);
  }

  private get isCapped() {
    return this.recentAutoStops().length >= autoStopsPerHour;
  }

  private recentAutoStops() {
    return this.autoStops.filter((at) => Date.now() - at < hour);
  }
}
