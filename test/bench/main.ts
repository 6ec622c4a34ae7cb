// `npm run bench -- [part…]`: prints the rows of docs/benchmark.md, and fails if a target is missed.
import { cpus } from 'node:os';
import { companionCrowd, crowd } from './crowd.ts';
import { footprint } from './footprint.ts';
import { heap } from './heap.ts';
import { loopCorpus } from './loop-corpus.ts';
import { scale, streaming } from './main-thread.ts';
import { popup } from './popup.ts';
import { longRun, transcripts } from './replay.ts';
import { forcedStop, ignoredStop, openCodeStop } from './stops.ts';
import { bytes, requests } from './traffic.ts';

const inBothBrowsers = (partIn) => async (row) => {
  for (const name of ['chromium', 'firefox']) await partIn(name)(row);
};

const parts = {
  'forced-stop': inBothBrowsers(forcedStop),
  'ignored-stop': inBothBrowsers(ignoredStop),
  'opencode-stop': inBothBrowsers(openCodeStop),
  crowd,
  'companion-crowd': companionCrowd,
  streaming,
  scale,
  popup,
  requests,
  bytes,
  heap,
  footprint,
  loops: loopCorpus,
  transcripts,
  'long-run': longRun,
};
const groups = { stops: ['forced-stop', 'ignored-stop', 'opencode-stop'] };

const known = Object.keys({ ...groups, ...parts });
const named = process.argv.slice(2).flatMap((name) => groups[name] ?? name);
const asked = named.length > 0 ? named : Object.keys(parts);
if (asked.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run bench -- [${known.join(' | ')}]…`);
  process.exit(2);
}

function row(what, unstick, beside, target, isMet) {
  const verdict = target ? `${target}: ${isMet ? 'met' : '**missed**'}` : '';
  console.log(`| ${what} | ${unstick} | ${beside} | ${verdict} |`);
  if (target && !isMet) process.exitCode = 1;
}

console.log(`${cpus().length} × ${cpus()[0].model}\n`);
console.log('| What | With Unstick | Beside | Target |\n|---|---|---|---|');
for (const name of asked) await parts[name](row);
