import timers from 'node:timers/promises';
import type { Call } from './call.ts';
import { endProcesses } from './end-processes.ts';
import { Ending } from './ending.ts';
import { Ownership } from './ownership.ts';
import { listProcesses, type Process } from './process-table.ts';
import { Stops } from './stops.ts';
import { Vitals } from './vitals.ts';

/** How long context-mode's helper may take to start a call's process. */
const startWaitMs = 2000;
/** And to go on to a batch's next command. */
const nextCommandMs = 1000;
/** Most calls are over sooner, and cost no look at the processes. */
const youngCallMs = 1000;
/** Between TERM and KILL. The receipt waits for this. */
const termWaitMs = 1500;

/** Measures and ends the processes of all sessions' calls. */
export class Supervisor {
  endsProcesses = true;
  readonly stops = new Stops();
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
          Date.now() - other.startedAt < 5 * startWaitMs &&
          other.sources.some((it) => call.sources.includes(it) && !other.folders.has(it)),
      );
    if (call.runsInContextMode && listProcesses) {
      const deadline = Date.now() + startWaitMs;
      while (twins().length > 0 && !signal.aborted && Date.now() < deadline) {
        await timers.setTimeout(50);
        this.tryLook();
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
    if (due.length === 0 || now - this.sampledAt < youngCallMs) return;
    this.sampledAt = now;
    const ownership = this.tryLook();
    for (const [call, vitals] of due) {
      const { held = [], detached = [], likely = [] } = ownership?.of(call) ?? {};
      // A build may leave its work to a daemon that it has started.
      const own = [...held, ...detached];
      vitals.sample(own.length > 0 ? own : likely, now);
    }
  }

  /** Returns at once, with whether any process was signalled. `stops` gets the rest. */
  end(call: Call) {
    const isBatch = call.runsInContextMode && call.sources.length > 1;
    const ending = new Ending({ isForced: this.endsProcesses, isBatch });
    for (const told of new Set([call, call.origin])) told.endings.push(ending);
    this.stops.add(call.origin.sessionId, ending);
    void this.carryOut(call, ending);
    return ending.hasSignalled;
  }

  private async carryOut(call: Call, ending: Ending) {
    const mayHaveAny = call.spawns.length > 0 || call.sources.length > 0 || call.isUntagged;
    try {
      if (listProcesses && mayHaveAny) await this.endHeld(call, ending, listProcesses);
      ending.state = 'done';
    } catch (error) {
      // Unstick reports it. A throw would end the server.
      ending.state = 'failed';
      console.error('[unstick]', error);
    }
    // One that could not be skipped goes on.
    if (call.endedBy) this.calls.delete(call);
  }

  private async endHeld(call: Call, ending: Ending, list: () => Process[]) {
    let heldAt = 0;
    const choose = (table: Process[]) => {
      const owned = this.look(table).of(call);
      ending.note(table, owned);
      if (owned.held.length > 0) heldAt = Date.now();
      return ending.isForced ? owned.held : [];
    };
    const expectsMore = () => {
      if (!call.runsInContextMode || !ending.isForced) return false;
      if (!ending.hasSignalled) return Date.now() - call.startedAt < startWaitMs;
      return call.folders.size < call.sources.length && Date.now() - heldAt < nextCommandMs;
    };
    const options = { list, choose, expectsMore, graceMs: termWaitMs };
    await endProcesses(options);
    if (ending.hasSignalled) return;
    // The tool's own handler gets a moment, and may end what the companion did not.
    await timers.setTimeout(100);
    await endProcesses(options);
  }

  private look(table: Process[]) {
    return new Ownership(table, [...this.calls.keys()], this.returned);
  }

  /** For what can do without: calls run, and are reported, even if processes can't be listed. */
  private tryLook() {
    try {
      return listProcesses && this.look(listProcesses());
    } catch {
      return undefined;
    }
  }
}
