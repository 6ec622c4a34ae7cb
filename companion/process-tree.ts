import type { Process } from './process-table.ts';

/** Its parent first, and so on up. */
export function ancestorsOf({ parentPid }: Process, table: Process[]) {
  const ancestors = new Set(table.filter(({ pid }) => pid === parentPid));
  // A set, as a table that was read while pids were reused may hold a cycle.
  for (const ancestor of ancestors) {
    const parent = table.find(({ pid }) => pid === ancestor.parentPid);
    if (parent) ancestors.add(parent);
  }
  return [...ancestors];
}

/** Adds all that is tied to them by parent or process group. */
export function withOffspring(roots: Process[], table: Process[]) {
  const found = new Set(roots);
  for (const { pid } of found) {
    for (const other of table) {
      if (other.parentPid === pid || other.groupId === pid) found.add(other);
    }
  }
  return [...found];
}

export const isUnderServer = (one: Process, table: Process[]) =>
  ancestorsOf(one, table).some(({ pid }) => pid === process.pid);
