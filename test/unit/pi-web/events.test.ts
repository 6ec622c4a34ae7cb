import { expect, test } from 'vitest';
import { parseEvent } from '@/lib/backends/pi-web/background/events';

test.each([{ type: 'something_new' }, { type: 'extension_ui_request', method: 'setWidget' }])(
  '%o is of no interest',
  (event) => {
    expect(parseEvent(event)).toBeUndefined();
  },
);

test.each([
  null,
  { type: 'tool_execution_end', id: 'renamed', toolName: 'bash' },
  { type: 'extension_ui_request', method: 'confirm' },
  { type: 'queue_update', steering: 'one' },
])('%o cannot be read', (event) => {
  expect(() => parseEvent(event)).toThrow('not-understood');
});

test.each([
  { type: 'tool_execution_end', toolCallId: 'a', toolName: 'bash' },
  { type: 'tool_execution_update', toolCallId: 'a', toolName: 'bash', partialResult: 7 },
  { type: 'message_update' },
  { type: 'message_start', message: { role: 'assistant', content: 'text' } },
])('%o needs no more fields', (event) => {
  expect(parseEvent(event).type).toBe(event.type);
});
