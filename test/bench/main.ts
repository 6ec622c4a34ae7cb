// `npm run bench -- [part…]`: prints the rows of docs/benchmark.md.
import { cpus } from 'node:os';
import { footprint } from './footprint.ts';
import { heap } from './heap.ts';
import { scale, streaming } from './main-thread.ts';
import { stops } from './stops.ts';
import { bytes, requests } from './traffic.ts';

const parts = { stops, streaming, scale, requests, bytes, heap, footprint };

const known = Object.keys(parts);
const asked = process.argv.length > 2 ? process.argv.slice(2) : known;
if (asked.some((name) => !known.includes(name))) {
  console.error(`Usage: npm run bench -- [${known.join(' | ')}]…`);
  process.exit(2);
}

const row = (what, unstick, beside, target, isMet) =>
  console.log(`| ${what} | ${unstick} | ${beside} | ${target}: ${isMet ? 'met' : '**missed**'} |`);

console.log(`${cpus().length} × ${cpus()[0].model}\n`);
console.log('| What | With Unstick | Beside | Target |\n|---|---|---|---|');
for (const name of asked) await parts[name](row);
