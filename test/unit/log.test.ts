import { expect, test, vi } from 'vitest';
import { ServerError } from '@/lib/model/failure';
import { logFailure, onLog } from '@/lib/platform/log';
import { addToLog, storedLog } from '@/lib/storage/log';

const lines = [];
onLog(({ text }) => lines.push(text));

test('an exception of ours has a cause of its own, and is logged by its place, not its words', () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const failure = logFailure('poll', new TypeError('token=hunter2 in secret.js:1:2'));
  expect(failure.cause).toBe('internal');
  expect(lines.at(-1)).toMatch(/^poll: internal TypeError < log\.test\.ts:\d+:\d+/);
  expect(lines.at(-1)).not.toMatch(/hunter2|secret/);
});

test("a server's failure is logged without the server's words", () => {
  logFailure('poll', new ServerError({ cause: 'server-error', status: 502, detail: 'A title' }));
  expect(lines.at(-1)).toBe('poll: server-error 502');
});

test('the log is bounded, and counts a repeat as its newest entry', async () => {
  const texts = [...Array.from({ length: 60 }, (_, at) => `entry ${at}`), 'entry 30'];
  await Promise.all(texts.map((text, at) => addToLog({ at, text })));
  const entries = await storedLog.getValue();
  expect(entries).toHaveLength(50);
  expect(entries.at(-1)).toEqual({ at: 60, text: 'entry 30', count: 2 });
});
