import { expect, test, vi } from 'vitest';
import english from '@/components/common/locales/en.json';
import { statusName } from '@/components/common/wording';

vi.mock('webextension-polyfill', () => ({
  default: { i18n: { getMessage: (key) => english[key] } },
}));

test.each([
  ['skip', 'Skipping call'],
  ['repair', 'Repairing'],
])('while a %s runs, the session is "%s"', (action, name) => {
  expect(statusName({ state: 'stopping', journal: { request: { action } } })).toBe(name);
});
