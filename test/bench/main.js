// `npm run bench -- [part…]`: prints the rows of docs/benchmark.md.
import { cpus } from 'node:os';
import { footprint } from './footprint.js';
import { heap } from './heap.js';
import { scale, streaming } from './main-thread.js';
import { stops } from './stops.js';
import { bytes, requests } from './traffic.js';

/** Parts that only count can share the machine. Those that take times get it to themselves. */
const counting = { requests, bytes, heap, footprint };
const timing = { stops, streaming, scale };

const known = Object.keys({ ...timing, ...counting });
const asked = process.argv.length > 2 ? process.argv.slice(2) : known;
if (asked.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run bench -- [${known.join(' | ')}]…`);
  process.exit(2);
}

const row = (what, unstick, beside, target, isMet) =>
  console.log(`| ${what} | ${unstick} | ${beside} | ${target}: ${isMet ? 'met' : '**missed**'} |`);
const chosen = (parts) => asked.flatMap((name) => parts[name] ?? []);

console.log(`${cpus().length} × ${cpus()[0].model}\n`);
console.log('| What | With Unstick | Beside | Target |\n|---|---|---|---|');
for (const part of chosen(timing)) await part(row);
await Promise.all(chosen(counting).map((part) => part(row)));
