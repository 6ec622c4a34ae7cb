import { expect, test } from 'vitest';
import { checkBudget } from '@/components/options/budgets';

function read(name, text) {
  const { accepted, refused } = checkBudget({ [name]: text });
  return refused[name]?.key ?? accepted[name];
}

test.each([
  ['costUsd', ['5', '$5', '$ 5.00', '5$', '5 USD', 'US$5', '5 dollars', '＄５', '5美元'], 5],
  ['costUsd', ['5,50', '5.5', ' $5,5 '], 5.5],
  ['costUsd', ['.07', '0,070', '7c', '7 ¢'], 0.07],
  ['costUsd', ['1,234.50', '1.234,50', '1 234,5', "1'234.5"], 1234.5],
  ['tokens', ['2m', '2M', '2 million tokens', '2,000,000', '2.000.000', '2 000 000', '200万'], 2e6],
  ['tokens', ['1100', '1,100', '1.100', '1.1k', '1,1 K'], 1100],
  ['minutes', ['2', '2m', '2 min', '120s', '2分钟'], 2],
  ['minutes', ['90', '1.5h', '1,5 hours', '1h30', '1h 30m', '1小时30分'], 90],
  ['subagents', ['3', '3 subagents'], 3],
])('%s: %j mean %d', (name, texts, value) => {
  expect(texts.map((text) => read(name, text))).toEqual(texts.map(() => value));
});

test.each([
  ['costUsd', ['€5', '5元', '2m', '5.', '$', '-5', '1e3', '1.2.3', '5 50', '5-10'], 'not_costUsd'],
  ['costUsd', ['1,500', '1.500'], 'two_ways'],
  ['costUsd', ['0', '$0.00'], 'zero'],
  ['tokens', ['1.5', '$5', 'k', '2,00,0', '9'.repeat(400)], 'not_tokens'],
  ['tokens', ['1,500k'], 'two_ways'],
  ['minutes', ['1:30', '2d', 'h', '1h 30x'], 'not_minutes'],
  ['subagents', ['2.5', '2m', 'none'], 'not_subagents'],
])('%s: %j are refused as %s', (name, texts, reason) => {
  expect(texts.map((text) => read(name, text))).toEqual(texts.map(() => `budget_${reason}`));
});

test('an emptied field removes its figure, and a mistake in one does not hold back another', () => {
  const { accepted, refused } = checkBudget({ costUsd: ' ', tokens: 'many', minutes: '30' });
  expect(accepted).toStrictEqual({ costUsd: undefined, minutes: 30 });
  expect(Object.keys(refused)).toEqual(['tokens']);
});
