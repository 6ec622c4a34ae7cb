import { expect, test } from 'vitest';
import { judgeLastReply } from '@/lib/model/early-end';
import { mayPass, refusalOf } from '@/lib/model/refusal';

const call =
  '<tool_call>\n<function=bash>\n<parameter=command>ls</parameter>\n</function>\n</tool_call>';

test.each([
  ['All done.', undefined],
  [' \n', 'empty'],
  [`Let me look.\n${call}\n`, 'call-as-text'],
  ['<tool_call>{"name": "bash", "arguments": {}}', 'call-as-text'],
  ['[TOOL_CALLS]bash{"command": "ls"}', 'call-as-text'],
  ['ls<｜tool▁calls▁end｜>', 'call-as-text'],
  ['I will list them.\n{"name": "bash", "arguments": {"command": "ls"}}', 'call-as-text'],
  [`The format is:\n\`\`\`xml\n${call}\n\`\`\``, undefined],
  [`Qwen writes ${call} and the server parses that.`, undefined],
  ['It ends with `</tool_call>`', undefined],
  ['{"name": "shop", "version": "1.0.0"}', undefined],
])('%j is %s', (text, kind) => {
  expect(judgeLastReply({ text, tools: [] })?.kind).toBe(kind);
});

test.each([
  [{ text: 'Let me look.', tools: ['bash'] }, 'empty'],
  [{ text: 'All three are fixed.', tools: ['todowrite'] }, undefined],
  [{ text: 'A long summary. '.repeat(30), tools: ['bash'] }, undefined],
])('nothing after %j is %s', (before, kind) => {
  expect(judgeLastReply({ text: '', tools: [] }, before)?.kind).toBe(kind);
});

test.each([
  [429, 'Slow down', true],
  [undefined, '503 Service Unavailable', true],
  [undefined, 'Connection error.', true],
  [429, 'You exceeded your current quota', false],
  [401, 'Connection refused: bad token', false],
  [undefined, '400 The prompt is too long', false],
  [undefined, 'Something new', false],
  [503, 'upstream load balancer unavailable', true],
  [429, 'Rate limit reached. See https://example.com/account/billing', true],
  [undefined, 'fetch failed', true],
])('a refusal with %s and "%s" may pass: %s', (status, message, expected) => {
  expect(mayPass(refusalOf({ status, message }))).toBe(expected);
});
