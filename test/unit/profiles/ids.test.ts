import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillBody, fillPath } from '@/lib/profiles/fill';
import { find } from '@/lib/profiles/json-path';
import { pathOfSession, sessionIdIn } from '@/lib/profiles/session-url';

const origin = 'https://agents.example.com';
const awkward = fc.constantFrom(
  ...'/\\?#&=%.\'"]$*{}+ \n',
  '{{id}}',
  '$&',
  '%2e',
  '..',
  '会',
  '🙂',
);
const ids = fc
  .string({ unit: fc.oneof(awkward, fc.constantFrom(...'ab1')), minLength: 1 })
  .filter((id) => id !== '.' && id !== '..');
const forAnyId = (check) => fc.assert(fc.property(ids, check), { seed: 4, numRuns: 300 });

test('an id stays one segment, or one parameter, on the origin', () => {
  forAnyId((id) => {
    const url = new URL(fillPath('/{{id}}/stop?of={{id}}', { id }), origin);
    expect(url.origin).toBe(origin);
    expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', id, 'stop']);
    expect([...url.searchParams]).toEqual([['of', id]]);
  });
});

test.each(['', '.', '..'])('the id %j, which no encoding makes safe, is refused', (id) => {
  expect(() => fillPath('/sessions/{{id}}/stop', { id })).toThrow('not-understood');
});

test('an id stays one string in a body, and picks only its own entry from an answer', () => {
  forAnyId((id) => {
    const query = 'mutation($id: ID!) { stop(id: $id) {id} }';
    expect(fillBody({ query, variables: { id: '{{id}}' } }, { id })).toEqual({
      query,
      variables: { id },
    });
    expect(find({ other: 1, [id]: 2 }, "$['{{id}}']", { id })).toEqual([2]);
    expect(find([{ id: 'other' }, { id }], '$[?@.id=="{{id}}"]', { id })).toEqual([{ id }]);
  });
});

test('an id is sent as a number only if it is exactly one', () => {
  expect(fillBody(['{{id:number}}'], { id: '42' })).toEqual([42]);
  expect(find([{ id: 42 }], '$[?@.id=={{id:number}}]', { id: '42' })).toHaveLength(1);
  for (const id of ['1||true', '1e3', '9007199254740993']) {
    expect(() => fillBody(['{{id:number}}'], { id })).toThrow('not-understood');
  }
});

test.each([
  ['/chat/{{id}}', '/chat/a%20b/files?tab=1#top', 'a b'],
  ['/chat/{{id}}', '/chat/', undefined],
  ['/chat/{{id}}', '/chats/a', undefined],
  ['/chat/{{id}}', '/chat/100%', '100%'],
  ['/会话/s-{{id}}', '/%E4%BC%9A%E8%AF%9D/s-7', '7'],
  ['/*/session/{{id}}', '/shop/session/7', '7'],
  ['/*/session/{{id}}', '/a/b/session/7', undefined],
  ['/?session={{id}}', '/?theme=dark&session=a%26b', 'a&b'],
  ['/?session={{id}}', '/?session=', undefined],
  ['/app?view=chat&s={{id}}', '/app?s=7&view=files', undefined],
  ['/app?key=s-{{id}}', '/app?key=s-7', '7'],
  ['/#/chat/{{id}}', '/#/chat/7?tab=1', '7'],
  ['/#/chat?s={{id}}', '/index.html#/chat?s=7', '7'],
  ['/#{{id}}', '/#7', '7'],
])('%s finds in %s the session %j', (pattern, address, id) => {
  expect(sessionIdIn(pattern, address)).toBe(id);
});

test.each(['/chat/{{id}}', '/?s={{id}}', '/#/chat/{{id}}'])('%s leads back to a session', (url) => {
  forAnyId((id) => {
    expect(sessionIdIn(url, pathOfSession(url, id))).toBe(id);
  });
});
