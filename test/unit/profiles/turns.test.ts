import { expect, test } from 'vitest';
import { findTurns, Transcript } from '@/lib/backends/profile/background/turns';
import { find } from '@/lib/profiles/json-path';

const paths = {
  list: '$[*]',
  id: '$.id',
  role: '$.role',
  text: '$.content',
  finish: '$.finish',
  error: '$.error',
  tokens: '$.usage[*]',
  cost: '$.cost',
  calls: { list: '$.calls[*]', tool: '$.name', args: '$.args' },
};
const prompt = { id: 'p', role: 'user', content: 'Fix the cart' };
const reply = (id, fields) => ({ id, role: 'assistant', finish: 'stop', ...fields });

function read(messages, changes) {
  const transcript = new Transcript();
  const look = (value, _field, path) => find(value, path, {});
  transcript.read(findTurns(messages, { ...paths, ...changes }, look), (time) => time);
  return transcript;
}

test('results that come as turns of their own make a loop', () => {
  const round = (at) => [
    reply(`r${at}`, { finish: 'tool_calls', calls: [{ name: 'grep', args: { for: 'total' } }] }),
    { role: 'tool', content: 'cart.ts:3' },
  ];
  const messages = [prompt, ...[1, 2, 3, 4].flatMap(round)];
  expect(read(messages).reader.running([]).loop).toMatchObject({ kind: 'calls', rounds: 4 });
  const withoutArgs = { calls: { ...paths.calls, args: '$.misspelt' } };
  expect(read(messages, withoutArgs).reader.running([]).loop).toBeUndefined();
});

test('usage is added up, also where it is given as text', () => {
  const used = { content: 'Done', usage: { in: 900, out: '100' }, cost: 0.25 };
  const { totals } = read([prompt, reply('a', used), reply('b', used)]).atRest();
  expect(totals).toMatchObject({ steps: 2, tokens: 2000, cost: 0.5 });
});

test.each([
  [{ content: 'Done' }, {}, undefined],
  [{}, {}, 'empty'],
  [{ finish: 'max_tokens' }, {}, 'cut-off'],
  [{ error: 'Overloaded' }, {}, 'refused'],
  [{ error: 'The operation was aborted' }, {}, undefined],
  // A path that never matches is no evidence.
  [{ content: 'Done' }, { text: '$.misspelt' }, undefined],
  [{ content: 'Done' }, { finish: '$.misspelt' }, undefined],
])('a last reply of %j, read with %j, ends early: %s', (fields, changes, kind) => {
  expect(read([prompt, reply('a', fields)], changes).atRest().earlyEnd?.kind).toBe(kind);
});
