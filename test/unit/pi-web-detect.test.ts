import { expect, test, vi } from 'vitest';
import detect from '@/lib/backends/pi-web/detect';

test.for([
  ['/', true],
  ['/login', false],
])("pi-web's page at %s is watched from: %s", ([pathname, isWatched]) => {
  vi.stubGlobal('document', { querySelector: () => ({}) });
  vi.stubGlobal('location', { pathname });
  expect(detect()).toBe(isWatched);
});
