import { expect, test } from 'vitest';
import { isQuestion, lastSentenceOf } from '@/lib/model/last-words';

test.each([
  [
    'Two packages are old. Should I pin them or replace them?',
    'Should I pin them or replace them?',
    true,
  ],
  [
    'Why did it fail? The key was wrong. It is fixed in v2.4.1 now.',
    'It is fixed in v2.4.1 now.',
    false,
  ],
  ['Done.\n\n**Shall I push to `main`?** 🙂', 'Shall I push to main?', true],
  ['Which do you want?\n1. Pin them\n2. Replace them', 'Which do you want?', true],
  ['Changed:\n- the cart\n- the [tests](https://example.com/a?b)', 'the tests', false],
  ['Run this:\n```sh\ntest $?\n```', 'Run this:', false],
  ['已修复。要我推送吗？', '要我推送吗？', true],
  ['Should I deploy to production? Let me know.', 'Should I deploy to production?', true],
  ['Why did it fail? The key was wrong.', 'The key was wrong.', false],
  ['It is live, see e.g. README.md.', 'It is live, see e.g. README.md.', false],
  ['All good.\n\n---\n', 'All good.', false],
  ['```\nonly code?\n```', undefined, false],
])('%j ends with %j', (answer, sentence, asks) => {
  expect([lastSentenceOf(answer), isQuestion(lastSentenceOf(answer))]).toEqual([sentence, asks]);
});

test('a long sentence keeps its end', () => {
  expect(lastSentenceOf(`Should I ${'really '.repeat(99)}go on?`)).toMatch(
    /^….{200,300}$(?<=go on\?)/,
  );
});
