import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { main } from '../replay/command.ts';

const step = (n, t1 = n * 1000 + 500) => ({
  ...{ t0: n * 1000, t1: n * 1000, stop: 'toolUse' },
  calls: [{ tool: 'bash', input: { command: 'ls' }, result: 'a', t0: n * 1000, t1 }],
});
const runOf = (id, ...steps) => JSON.stringify({ id, timed: true, steps });
const looping = runOf('loops', step(0), step(1), step(2), step(3), { t0: 4000, stop: 'stop' });
const silent = runOf('hangs', step(0, 400_000));

async function replay(files, ...flags) {
  const folder = mkdtempSync(join(tmpdir(), 'replay-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const [out, errors] = ['log', 'error'].map((name) => vi.spyOn(console, name).mockReturnValue());
  const code = await main([folder, ...flags]);
  const [lines, [message]] = [out.mock.calls.flat(), errors.mock.calls.flat()];
  vi.restoreAllMocks();
  return { code, lines, message };
}

test('--json prints a line for each alarm, and nothing else', async () => {
  const files = { 'a.jsonl.gz': gzipSync(looping), 'b.jsonl': `\ufeff${silent}\r\n\r\n` };
  const { code, lines } = await replay(files, '--json');
  expect(code).toBe(0);
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { run: 'loops', level: 'slow', kind: 'repeating-calls', step: 2, lastStep: 4 },
    { run: 'loops', level: 'ended-early', kind: 'empty', step: 4, lastStep: 4 },
    { run: 'hangs', level: 'slow', kind: 'quiet', step: 0, lastStep: 0 },
    { run: 'hangs', level: 'stuck', kind: 'quiet', step: 0, lastStep: 0 },
  ]);
});

test('it holds the alarms against the labels', async () => {
  const labels = {
    runs: { loops: [{ truth: 'loop', from: 0, to: 3 }], hangs: [{ truth: 'loop' }] },
  };
  const runs = [looping, silent, looping.replace('loops', 'healthy')].join('\n');
  const { lines } = await replay({ 'a.jsonl': runs, 'labels.json': JSON.stringify(labels) });
  expect(lines.slice(-3)).toEqual([
    'Labelled loops found: 1 of 2. Missed: 1 (hangs)',
    'Median calls before the alarm: 3',
    'Other runs stuck for looping: 0. Slow: 1 (healthy)',
  ]);
});

test.each([
  [{ 'notes.txt': '' }, /has no \.jsonl/],
  [{ 'a.jsonl': '' }, /hold no runs/],
  [{ 'a.jsonl': `${silent}\n{"id":` }, /a\.jsonl, line 2 is not one whole JSON/],
  [{ 'a.jsonl': '{"id":"a","steps":[{"calls":[{}]}]}' }, /line 1: steps\.0\.calls\.0\.tool/],
  [{ 'a.jsonl.gz': gzipSync(looping).subarray(0, 30) }, /a\.jsonl\.gz can't be read/],
  [{ 'a.jsonl': Buffer.from(silent, 'utf16le') }, /not UTF-8/],
  [{ 'a.jsonl': silent, 'labels.json': '[' }, /labels\.json is not/],
])('bad input is named: case %#', async (files, words) => {
  expect(await replay(files)).toMatchObject({ code: 2, message: expect.stringMatching(words) });
});
