import { endProcesses } from './end-processes.ts';
import { commandLine, type Ending } from './ending.ts';
import { listProcesses } from './process-table.ts';
import { withOffspring } from './process-tree.ts';
import type { EndingReport, LeftProcess } from './reports.ts';

/** Calls that are ended within this time of each other were ended by one stop. */
const sameStopMs = 1000;
/** How long a stop that left nothing behind is reported. */
const reportedMs = 60_000;
/** What a daemon gets to shut down in, as from `docker stop`. */
const shutdownMs = 10_000;

const isPending = ({ state }: Ending) => state === 'pending';

/** Far cheaper than a list, for reports that are made twice a second. */
function exists({ pid }: LeftProcess) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Each session's last stop or skip, until a receipt has told of it. */
export class Stops {
  private readonly last = new Map<string, { at: number; endings: Ending[] }>();
  /** The keys of all that a report has listed. Nothing else can be ended by its key. */
  private readonly listed = new Set<string>();

  add(sessionId: string, ending: Ending) {
    const last = this.last.get(sessionId);
    if (last && (last.endings.some(isPending) || Date.now() - last.at < sameStopMs)) {
      last.endings.push(ending);
    } else this.last.set(sessionId, { at: Date.now(), endings: [ending] });
  }

  forget(sessionId: string) {
    this.last.delete(sessionId);
  }

  sessionIds() {
    return [...this.last.keys()];
  }

  report(sessionId: string): EndingReport | undefined {
    const { at, endings } = this.last.get(sessionId) ?? {};
    if (!at || !endings) return undefined;
    // Two calls may have the same process down as likely theirs.
    const byKey = new Map(endings.flatMap(({ left }) => left).map((one) => [one.key, one]));
    const left = [...byKey.values()].filter(exists);
    if (left.length === 0 && Date.now() - at > reportedMs) this.forget(sessionId);
    for (const { key } of left) this.listed.add(key);
    return {
      at,
      isDone: !endings.some(isPending),
      hasFailed: endings.some(({ state }) => state === 'failed'),
      mayHaveGoneOn: endings.some(({ mayHaveGoneOn }) => mayHaveGoneOn),
      ended: endings.flatMap(({ ended }) => ended),
      left,
    };
  }

  /** At the user's word. Resolves with its command, unless it had ended already. */
  async endListed(key: string) {
    if (!listProcesses || !this.listed.has(key)) throw new Error('No stop has listed that process');
    const table = listProcesses();
    const top = table.find((one) => one.key === key);
    if (!top) return undefined;
    const command = commandLine(top);
    // Only those of now. What it starts on its way out, as to write a checkpoint, gets no TERM.
    const keys = new Set(withOffspring([top], table).map((one) => one.key));
    const left = await endProcesses({
      list: listProcesses,
      choose: (now) => now.filter((one) => keys.has(one.key)),
      graceMs: shutdownMs,
    });
    if (left.length > 0) throw new Error('The process is still running');
    return command;
  }
}
