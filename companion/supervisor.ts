import timers from 'node:timers/promises';
import type { Call } from './call.ts';
import { endProcesses } from './end-processes.ts';
import { Ownership } from './ownership.ts';
import { listProcesses, type Process } from './process-table.ts';
import type { EndingReport } from './protocol.ts';
import { Vitals } from './vitals.ts';

/** How long a call waits for one with the same code to get its process. */
const twinWaitMs = 2000;
/** Calls that are ended within this time of each other were ended by one stop. */
const sameStopMs = 1000;
/** Most calls are over sooner, and cost no look at the processes. */
const youngCallMs = 1000;

/** Of each tree of processes, only the top is named. */
const named = (processes: Process[]) =>
  processes
    .filter(({ parentPid }) => !processes.some(({ pid }) => pid === parentPid))
    .map(({ key, command }) => ({ key, command: command().slice(0, 300) }));

/** Measures and ends the processes of all sessions' calls. */
export class Supervisor {
  endsProcesses = true;
  /** By session. */
  readonly endings = new Map<string, EndingReport & { pending: number; offered: Set<string> }>();
  private readonly calls = new Map<Call, Vitals>();
  private returned: Call[] = [];
  private sampledAt = 0;

  add(call: Call) {
    this.calls.set(call, new Vitals(call.startedAt));
  }

  /** A call that is being ended stays until that is done. */
  remove(call: Call) {
    call.returnedAt = Date.now();
    if (call.endedBy) return;
    if (!this.calls.delete(call) || !call.runsInContextMode) return;
    const since = Math.min(...[...this.calls.keys()].map(({ startedAt }) => startedAt));
    this.returned = [...this.returned, call].filter(({ returnedAt = 0 }) => returnedAt >= since);
  }

  vitalsOf(call: Call) {
    return this.calls.get(call)?.report;
  }

  /** Only their order tells apart the processes of calls with the same code, so they start in turn. */
  async awaitTurn(call: Call, signal: AbortSignal) {
    const twins = () =>
      [...this.calls.keys()].filter(
        (other) =>
          other !== call &&
          other.runsInContextMode &&
          Date.now() - other.startedAt < 5 * twinWaitMs &&
          other.sources.some((it) => call.sources.includes(it) && !other.folders.has(it)),
      );
    if (call.runsInContextMode && listProcesses) {
      const deadline = Date.now() + twinWaitMs;
      while (twins().length > 0 && !signal.aborted && Date.now() < deadline) {
        await timers.setTimeout(50);
        this.look(listProcesses());
      }
      // It will never run, so it casts no doubt on the others.
      if (signal.aborted) return;
      for (const twin of twins()) twin.isAmbiguous = call.isAmbiguous = true;
    }
    call.startedAt = Date.now();
    this.add(call);
  }

  sample() {
    const now = Date.now();
    const due = [...this.calls].filter(([call]) => now - call.startedAt > youngCallMs);
    if (due.length === 0 || !listProcesses || now - this.sampledAt < youngCallMs) return;
    this.sampledAt = now;
    const ownership = this.look(listProcesses());
    for (const [call, vitals] of due) {
      const { certain, likely } = ownership.of(call);
      vitals.sample(certain.length > 0 ? certain : likely, now);
    }
  }

  /** Returns at once, with whether any process was signalled. `endings` gets the rest. */
  end(sessionId: string, call: Call) {
    const list = listProcesses;
    let hasSignalled = false;
    const choose = (table: Process[]) => {
      const chosen = this.endsProcesses ? this.look(table).of(call).certain : [];
      hasSignalled ||= chosen.length > 0;
      return chosen;
    };
    // A batch goes on to its next command when one is ended, and a young call's may be yet to start.
    const isStarting = () =>
      call.runsInContextMode && call.folders.size === 0 && Date.now() - call.startedAt < twinWaitMs;
    const expectsMore = () =>
      hasSignalled ? call.sources.length > 1 && !call.hasReturned : isStarting();
    const mayHaveAny = call.spawns.length > 0 || call.sources.length > 0 || call.isUntagged;

    void this.record(sessionId, async () => {
      if (!list || !mayHaveAny) return { ended: 0, left: [], likely: [] };
      // With no tag, only their parent ties them to the call, and pi is about to end that.
      const earlier = call.isUntagged
        ? this.look(list())
            .of(call)
            .likely.map(({ key }) => key)
        : [];
      const { ended } = await endProcesses(list, choose, expectsMore);
      // The tool's own handler gets a moment too.
      if (!hasSignalled) await timers.setTimeout(100);
      const table = list();
      const { certain: left, likely } = this.look(table).of(call);
      const isLikely = (one: Process) => likely.includes(one) || earlier.includes(one.key);
      return { ended, left, likely: table.filter(isLikely) };
    }).finally(() => this.calls.delete(call));
    return hasSignalled;
  }

  /** Ends processes that the last ending named, with their descendants, at the user's word. */
  async endNamed(sessionId: string, keys: string[]) {
    const [list, before] = [listProcesses, this.endings.get(sessionId)];
    if (!list || !before) return;
    const isChosen = (one: Process, table: Process[]): boolean => {
      const parent = table.find(({ pid }) => pid === one.parentPid);
      if (keys.includes(one.key)) return before.offered.has(one.key);
      return parent !== undefined && isChosen(parent, table);
    };
    this.endings.delete(sessionId);
    await this.record(sessionId, async () => {
      const { ended, left } = await endProcesses(list, (table) =>
        table.filter((one) => isChosen(one, table)),
      );
      const others = list().filter(({ key }) => before.offered.has(key) && !keys.includes(key));
      return { ended, left, likely: others };
    });
  }

  private look(table: Process[]) {
    return new Ownership(table, [...this.calls.keys()], this.returned);
  }

  private async record(
    sessionId: string,
    work: () => Promise<{ ended: number; left: Process[]; likely: Process[] }>,
  ) {
    const last = this.endings.get(sessionId);
    const fresh = { ended: 0, left: [], likely: [], pending: 0, offered: new Set<string>() };
    const isSameStop = last && (last.pending > 0 || Date.now() - last.at < sameStopMs);
    const ending = Object.assign(isSameStop ? last : fresh, { at: Date.now(), isDone: false });
    this.endings.set(sessionId, ending);
    ending.pending++;
    try {
      const { ended, left, likely } = await work();
      ending.ended += ended;
      ending.left = [...ending.left, ...named(left)];
      ending.likely = [...ending.likely, ...named(likely)];
      for (const { key } of [...ending.left, ...ending.likely]) ending.offered.add(key);
      ending.isDone = ending.pending === 1;
    } catch (error) {
      // It stays not done, which Unstick reports. A throw would end the server.
      console.error('[unstick]', error);
    }
    ending.pending--;
  }
}
