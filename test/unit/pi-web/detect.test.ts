import { expect, test, vi } from 'vitest';
import meta from '@/lib/backends/pi-web/meta';

test.for([
  ['/', true],
  ['/login', false],
])("pi-web's page at %s is watched from: %s", ([pathname, isWatched]) => {
  vi.stubGlobal('document', { querySelector: () => ({}) });
  vi.stubGlobal('location', { pathname });
  expect(meta.detect()).toBe(isWatched);
});
