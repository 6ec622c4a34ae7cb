import { expect, onTestFinished, test, vi } from 'vitest';
import { parseEvent } from '@/lib/backends/pi-web/background/events';
import { StreamedRun } from '@/lib/backends/pi-web/background/streamed-run';
import { Transcript } from '@/lib/backends/pi-web/background/transcript';

const connected = { type: 'connected', isStreaming: true };
const reply = (timestamp) => ({
  type: 'message_start',
  message: { role: 'assistant', timestamp, content: [] },
});
const start = (toolCallId, toolName = 'bash', args = {}) => ({
  type: 'tool_execution_start',
  toolCallId,
  toolName,
  args,
});
const end = (toolCallId) => ({ type: 'tool_execution_end', toolCallId });

/** A run that has been looked at once, and has shown no progress. */
function watched(...replay) {
  const transcript = new Transcript('id', { http: { localTime: (time) => time } });
  const run = new StreamedRun(transcript, { sendsOutput: true, dropsHungSessions: true });
  const look = (...events) => run.applyReplay([connected, ...events].map(parseEvent));
  look(...replay);
  run.applyTranscript();
  return {
    run,
    look,
    hear(...events) {
      for (const event of events.flatMap((it) => parseEvent(it) ?? [])) run.applyLive(event, true);
    },
    hasMoved: () => run.describe(undefined).progress.at !== undefined,
  };
}

test.each([
  ['the same empty reply', false, [reply(1)]],
  ['a newer reply, as empty', true, [reply(2)]],
  ['a call that came and went', true, [reply(1), start('a'), end('a')]],
])('a look that finds %s is progress: %s', (_, isProgress, events) => {
  const { look, hasMoved } = watched(reply(1));
  look(...events);
  expect(hasMoved()).toBe(isProgress);
});

test("a call's recorded start counts, though its reply has the prompt's own timestamp", () => {
  vi.useFakeTimers({ now: 1000 });
  onTestFinished(() => void vi.useRealTimers());
  const { run, look } = watched(start('a'));
  run.noteProgress();
  vi.advanceTimersByTime(2000);
  vi.spyOn(run.transcript, 'isMidTurn', 'get').mockReturnValue(true);
  run.transcript.movedAt = 1500;
  look(start('a'));
  expect(run.describe(undefined).progress.at).toBe(1500);
});

/** As newer releases send it. */
const whole = (message) => [
  { type: 'message_start', message: { role: message.role } },
  { type: 'message_end', message },
];

test('a prompt whose start has only its role still names its run', () => {
  const { run, hear } = watched();
  hear(...whole({ role: 'user', timestamp: 7 }));
  expect(run.runId).toBe('7');
});

test.each([
  [['same', 'same', 'same'], true],
  [['same', 'same', 'other'], false],
])('calls that end with no result, and then give %j, repeat: %s', (texts, isRepeating) => {
  const { run, hear } = watched();
  for (const [at, text] of texts.entries()) {
    const id = `call-${at}`;
    const result = { role: 'toolResult', toolCallId: id, content: [{ type: 'text', text }] };
    const content = [{ type: 'toolCall', id, name: 'bash', arguments: {} }];
    const message = { ...reply(at).message, content, stopReason: 'toolUse' };
    hear(reply(at), { type: 'message_end', message }, start(id), end(id), ...whole(result));
  }
  expect(run.describe(undefined).loop !== undefined).toBe(isRepeating);
});

test("a script's own calls are its progress, and not calls of the run", () => {
  const code = '// @options: {"timeout_ms": 60000}\nawait tools.read({ path: "a" })';
  const { run, hear, hasMoved } = watched(start('a', 'codemode', { code }));
  hear({ ...start('a/1', 'read'), parentToolCallId: 'a' });
  expect([hasMoved(), run.calls()]).toMatchObject([true, [{ id: 'a', timeoutMs: 60_000 }]]);
});

test.each([
  ['running', ['pi_output_hidden']],
  ['ok', undefined],
])('a script whose shell command is %s has the notes %j', (status, keys) => {
  const partialResult = { content: [], details: { calls: [{ name: 'bash', status }] } };
  const { run } = watched({
    ...start('a', 'codemode'),
    type: 'tool_execution_update',
    partialResult,
  });
  expect(run.describe(undefined).notes?.map(({ key }) => key)).toEqual(keys);
});

test.each([
  ['shell', { isStreaming: false, isBashRunning: true }, true],
  ['agent', { isStreaming: true, isBashRunning: true }, false],
])("a `!` command's output is progress only of a run of kind %s", (kind, state, isProgress) => {
  const { run, hear, hasMoved } = watched();
  run.applyState(state);
  hear({ type: 'bash_output', output: 'more' });
  expect([run.kind, hasMoved()]).toEqual([kind, isProgress]);
});

test('a compaction stays one while a prompt is held for it, and its retry is a wait', () => {
  const { run, hear } = watched();
  run.applyState({ isCompacting: true, isPromptRunning: true, queuedMessages: ['Held'] });
  hear({ type: 'summarization_retry_scheduled', delayMs: 5000 });
  expect(run.kind).toBe('compaction');
  expect(run.describe(undefined).wait.until).toBeGreaterThan(Date.now());
});
