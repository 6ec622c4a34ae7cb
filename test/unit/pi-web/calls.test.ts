import { expect, test } from 'vitest';
import { readUpdate, toCall } from '@/lib/backends/pi-web/background/calls';

const commands = Array.from({ length: 16 }, () => ({ label: 'wait', command: 'sleep 8' }));

test.each([
  ['bash', { timeout: 90 }, 90_000],
  ['bash', {}, undefined],
  ['bash', { timeout: 'soon' }, undefined],
  ['bash', 'not an object', undefined],
  ['powershell', { timeout: 90 }, 90_000],
  ['ctx_execute', { timeout: '5000' }, 5000],
  ['ctx_batch_execute', { commands, timeout: 12_000 }, 12_000],
  ['ctx_batch_execute', { commands, timeout: 12_000, concurrency: 2 }, 96_000],
  ['ctx_batch_execute', { commands, timeout: 12_000, concurrency: '5' }, 48_000],
  ['ctx_batch_execute', { commands: '[…]', timeout: 12_000, concurrency: 2 }, undefined],
  ['mcpScript', { timeoutMs: 600_000 }, 600_000],
  ['subagent', { timeoutMs: 60_000 }, 60_000],
  ['subagent', { maxRuntimeMs: 60_000 }, 60_000],
  ['subagent', {}, 1_800_000],
  ['bg_wait', { timeoutMs: 5000 }, 5000],
  ['an_unknown_tool', { timeout: 5, timeoutMs: 5 }, undefined],
])('the limit of %s, case %#', (tool, input, timeoutMs) => {
  expect(toCall('id', tool, input, 0).timeoutMs).toBe(timeoutMs);
});

const child = (progress) => ({ text: '(running...)', details: { progress: [progress] } });
const waiting = (time, step) => ({
  text: `Waiting ${time} for 1 async run(s) and 0 provider item(s). · worker: ${step}`,
});
const tail = (totalLines) => ({ text: 'ok\nok\n', details: { truncation: { totalLines } } });

test.each([
  ['output whose tail stays the same', 'bash', tail(2501), tail(2502), true],
  ['the same output again', 'bash', tail(2501), tail(2501), false],
  [
    'a child that works without prose',
    'subagent',
    child({ toolCount: 1 }),
    child({ toolCount: 2 }),
    true,
  ],
  ["a child's clock", 'subagent', child({ durationMs: 1 }), child({ durationMs: 2 }), false],
  ["a wait's clock", 'bg_wait', waiting('59.5s', 'bash'), waiting('1m0s', 'bash'), false],
  [
    'a wait whose child moves on',
    'bg_wait',
    waiting('1.0s', 'bash'),
    waiting('2.0s', 'read'),
    true,
  ],
])('progress is told from time passing: %s', (_, tool, before, after, isProgress) => {
  expect(readUpdate(tool, before).output !== readUpdate(tool, after).output).toBe(isProgress);
});
