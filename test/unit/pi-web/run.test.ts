import { expect, test } from 'vitest';
import { parseEvent } from '@/lib/backends/pi-web/background/events';
import { Run } from '@/lib/backends/pi-web/background/run';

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
  const run = new Run({ sendsOutput: true, dropsHungSessions: true });
  const look = (...events) => run.applyReplay([connected, ...events].map(parseEvent));
  look(...replay);
  return {
    run,
    look,
    hear(...events) {
      for (const event of events.flatMap((it) => parseEvent(it) ?? [])) run.applyLive(event);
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
