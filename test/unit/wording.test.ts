import { expect, test, vi } from 'vitest';
import english from '@/components/common/locales/en.json';
import { explanationOf, statusName, timeOf } from '@/components/common/wording';

vi.mock('webextension-polyfill', () => ({
  default: { i18n: { getMessage: (key, args) => english[key].replace('$1', args[0]) } },
}));

test.each([
  ['skip', 'Skipping call'],
  ['repair', 'Repairing'],
])('while a %s runs, the session is "%s"', (action, name) => {
  expect(statusName({ state: 'stopping', journal: { request: { action } } })).toBe(name);
});

test.each([
  [45_000, 'running for 45 s'],
  [12.5 * 60_000, 'running for 12 min'],
])("a call or a model whose output can't be seen is never quiet", (now, words) => {
  for (const call of [{ startedAt: 0 }, undefined]) {
    const diagnosis = { state: 'slow', reason: 'quiet', quietSince: 0, isUnseen: true, call };
    expect(timeOf({ phase: 'running', diagnosis }, () => now)).toBe(words);
  }
});

test("a doubt is told in the backend's words", () => {
  const doubt = { title: 'Hung, or asking you', text: 'Reload to find out.' };
  const actor = { diagnosis: { state: 'slow', reason: 'quiet', doubt } };
  expect(statusName({ state: 'slow', actors: [actor] })).toBe(doubt.title);
  expect(explanationOf(actor)).toBe(doubt.text);
});
