import { expect, onTestFinished, test, vi } from 'vitest';
import { fillHeaders, readItems } from '@/lib/profiles/headers';

test.each([
  ['{"id": "k1"}', { A: 'k1' }],
  ['{"id": 42}', { A: '42' }],
  ['{"id": "k1\\n"}', { A: 'k1' }],
  ['{"id": "密钥"}', {}],
  ['{"id": {}}', {}],
  ['signed out', {}],
  [null, {}],
])('the item %j gives %j', (item, headers) => {
  expect(fillHeaders({ A: { pick: '$.id' } }, [item])).toEqual(headers);
});

test('a cookie is decoded, unless it was never encoded', () => {
  vi.stubGlobal('document', { cookie: 'a=x%2By=; b=100%' });
  onTestFinished(() => vi.unstubAllGlobals());
  const cookies = ['a', 'b', 'c'].map((key) => ({ from: 'cookie', key }));
  expect(readItems(cookies)).toEqual(['x+y=', '100%', null]);
});
