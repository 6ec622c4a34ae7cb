import { expect, test, vi } from 'vitest';
import { ensureMessages, t } from '@/lib/platform/i18n';

const getMessage = vi.hoisted(() => vi.fn());
vi.mock('webextension-polyfill', () => ({ default: { i18n: { getMessage } } }));

test('messages are borrowed only when the browser has lost them', async () => {
  const borrow = async () => ({ time_left: { message: '$1 left$2' } });
  getMessage.mockReturnValue('own');
  await ensureMessages(borrow);
  expect(t('time_left', '0:05')).toBe('own');

  getMessage.mockReturnValue('');
  await ensureMessages(borrow);
  expect(t('time_left', '$& $2')).toBe('$& $2 left');
});
