// context-mode's helper runs each piece of code from a script, in a folder and a process group of
// its own. The script's text tells whose it is.

import fs from 'node:fs';
import { type Call, startWindowMs } from './call.ts';
import { type Process, readOrEmpty } from './process-table.ts';
import { isUnderServer } from './process-tree.ts';

/** From the arguments, which always show, or else from the `TMPDIR` that descendants inherit. */
export const scriptFolderOf = (one: Process) =>
  (/(\/\S*\/\.ctx-mode-\w+)\/script/.exec(one.command()) ??
    /TMPDIR=(\S*\/\.ctx-mode-\w+)/.exec(one.environment()))?.[1];

/** Not inside a word: `ls` is not in `mkdir tools`. */
const holds = (script: string, source: string) =>
  ` ${script} `.replace(/\s+/g, ' ').includes(` ${source.replace(/\s+/g, ' ')} `);

function scriptIn(folder: string) {
  try {
    const path = `${folder}/${fs.readdirSync(folder).find((name) => name.startsWith('script.'))}`;
    return [{ folder, writtenAt: fs.statSync(path).mtimeMs, text: readOrEmpty(path) }];
  } catch {
    // It has just ended, or is another user's.
    return [];
  }
}

/** The process that this server's helper started. A pi in a terminal may be running the same code. */
const runnerOf = (members: Process[], table: Process[]) =>
  members.find(
    (one) =>
      one.pid === one.groupId &&
      one.parentPid !== process.pid &&
      !members.some(({ pid }) => pid === one.parentPid) &&
      isUnderServer(one, table),
  );

interface Look {
  table: Process[];
  recent: Process[];
  calls: Call[];
  /** Calls that have ended meanwhile, and may have left a daemon. */
  returned: Call[];
}

/** Gives each call the folders and groups that are surely its own. Returns the doubtful processes. */
export function assignScripts({ table, recent, calls, returned }: Look) {
  const doubtful = new Map<Call, Process[]>();
  const seeking = calls.filter((it) => it.runsInContextMode && it.folders.size < it.sources.length);
  if (seeking.length === 0) return doubtful;
  const known = new Set(calls.flatMap((call) => [...call.folders.values()]));
  const folders = recent.map(scriptFolderOf);
  const scripts = [...new Set(folders)]
    .flatMap((folder) => (folder && !known.has(folder) ? scriptIn(folder) : []))
    .sort((a, b) => a.writtenAt - b.writtenAt);

  for (const { folder, writtenAt, text } of scripts) {
    // A file's time is taken from a coarser clock.
    const hadBegun = ({ startedAt }: Call) => writtenAt > startedAt - 20;
    const matches = seeking
      .filter(hadBegun)
      .filter(
        ({ startedAt, sources }) => sources.length > 1 || writtenAt < startedAt + startWindowMs,
      )
      .flatMap((call) =>
        call.sources
          .filter((source) => !call.folders.has(source) && holds(text, source))
          .map((source) => ({ call, source })),
      );
    // One call's code may be part of another's.
    const longest = Math.max(...matches.map(({ source }) => source.length));
    const best = matches.filter(({ source }) => source.length === longest);
    const rivals = returned
      .filter((call) => hadBegun(call) && writtenAt <= (call.returnedAt ?? 0))
      .flatMap(({ sources }) => sources.filter((source) => holds(text, source)));
    if (rivals.some(({ length }) => length > longest)) continue;
    const isSure = best.length === 1 && !rivals.some(({ length }) => length === longest);
    const members = recent.filter((_, at) => folders[at] === folder);
    const runner = runnerOf(members, table);
    for (const { call, source } of best) {
      if (runner && isSure && !call.isAmbiguous) {
        call.folders.set(source, folder);
        call.groups.set(runner.groupId, Date.now());
      } else doubtful.set(call, [...(doubtful.get(call) ?? []), ...members]);
    }
  }
  return doubtful;
}
