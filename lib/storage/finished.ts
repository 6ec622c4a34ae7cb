import { storage } from 'wxt/utils/storage';
import type { TaskTotals } from '@/lib/model/budget';
import { day } from '@/lib/model/time';
import { type Deed, privateStore, type ServerId } from '@/lib/model/views';
import { withLock } from '@/lib/platform/lock';

/** A session's last run, which has come to a proper end. */
export interface FinishedRun {
  server: ServerId & { key: string; appName: string };
  sessionId: string;
  path: string;
  title: string;
  project?: string;
  at: number;
  totals?: TaskTotals;
  deeds: Deed[];
  /** Its last sentence, which is kept off the disk, and whether that is a question. */
  lastWords?: string;
  isQuestion?: boolean;
}

export const isRecent = ({ at }: FinishedRun) => Date.now() - at < day;

export const isOf = (server: string, sessionId?: string) => (run: FinishedRun) =>
  run.server.key === server && (sessionId === undefined || run.sessionId === sessionId);

const mostKept = 200;

/** Those that the user has yet to see, newest first. */
export const finishedRuns = storage.defineItem<FinishedRun[] | null>('session:finished');

const onDisk = storage.defineItem<FinishedRun[]>('local:finished', { version: 1, fallback: [] });

const forDisk = (runs: FinishedRun[]) =>
  runs
    .filter(({ server }) => server.cookieStore !== privateStore)
    .map(({ lastWords: _words, ...run }) => run);

/** After a restart of the browser, the first change also brings back what the disk has. */
export const changeFinished = (change: (runs: FinishedRun[]) => FinishedRun[]) =>
  withLock('finished', async () => {
    const inMemory = await finishedRuns.getValue();
    const before = inMemory ?? (await onDisk.getValue());
    const after = change(before).filter(isRecent).slice(0, mostKept);
    if (inMemory && JSON.stringify(after) === JSON.stringify(before)) return;
    await finishedRuns.setValue(after);
    if (before.length + after.length > 0) await onDisk.setValue(forDisk(after));
  });

export const forgetFinished = (isUnwanted: (run: FinishedRun) => boolean) =>
  changeFinished((runs) => runs.filter((run) => !isUnwanted(run)));
