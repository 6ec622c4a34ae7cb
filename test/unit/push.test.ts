import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatOf, typedAddress } from '@/components/common/push-address';
import { mistakeIn, requestOfPush } from '@/lib/model/push';
import { fromBackup, toBackup } from '@/lib/storage/backup';

const topic = 'https://push.example/night';

test.each([
  [topic, 'ntfy', undefined],
  ['https://me:secret@push.example/sub/night/?auth=x', 'ntfy', undefined],
  ['https://push.example', 'ntfy', 'no-topic'],
  ['https://push.example/my topic', 'ntfy', 'not-an-address'],
  ['https://push.example', 'json', undefined],
  ['javascript:alert(1)', 'json', 'not-an-address'],
  ['file:///etc/passwd', 'json', 'not-an-address'],
  ['https://*.example/night', 'ntfy', 'not-an-address'],
  ['night', 'ntfy', 'not-an-address'],
  [`${topic}?${'a'.repeat(3000)}`, 'json', 'not-an-address'],
])('%s as %s: %s', (address, format, mistake) => {
  expect(mistakeIn(address, format)).toBe(mistake);
});

test('an address is read as people paste it', () => {
  expect(typedAddress(' push.example/night\n')).toBe(topic);
  expect([formatOf(topic), formatOf('https://hooks.example/services/a')]).toEqual(['ntfy', 'json']);
});

test('a login in the address goes in a header', () => {
  const { url, headers } = requestOfPush('https://me:p%40ss@push.example/night', 'ntfy', {
    title: 'A',
    reason: 'B',
  });
  expect([url.href, headers.authorization]).toEqual([topic, `Basic ${btoa('me:p@ss')}`]);
});

test('any title stays text: one valid header, and no mention or link', () => {
  const pieces = fc.constantFrom(
    '\r\nX-Attach: x',
    '@everyone',
    '<!channel>',
    '[a](b)',
    '=?',
    '夜',
    '\ud83d',
    '\0',
  );
  const titles = fc
    .array(fc.oneof(pieces, fc.string({ unit: 'binary' })))
    .map((parts) => parts.join(''));
  const holds = (title) => {
    const push = { title, reason: title, link: 'http://127.0.0.1/s' };
    const { headers } = requestOfPush(topic, 'ntfy', push);
    expect([...new Headers(headers).keys()]).toEqual(['click', 'title']);
    expect(headers.title).toMatch(/^[ -~]*$/);
    const [words, ...rest] = JSON.parse(requestOfPush(topic, 'json', push).body).text.split('\n');
    expect([/[@<>]|\]\(/.test(words), rest]).toEqual([false, [push.link]]);
  };
  fc.assert(fc.property(titles, holds), { seed: 1 });
});

test('an export has the addresses only if asked, and a bad one is refused by name', () => {
  const push = { url: topic, format: 'ntfy', heartbeatUrl: 'https://beat.example/1' };
  const settings = {
    thresholds: { slowS: 1, stuckS: 2 },
    tools: {},
    sites: {},
    notify: { stuck: true, needsYou: true },
    push,
  };
  expect(JSON.stringify(toBackup(settings))).not.toContain('example');
  expect(fromBackup(toBackup(settings, { withPush: true }))).toEqual(settings);
  const bad = toBackup({ ...settings, push: { url: 'night' } }, { withPush: true });
  expect(() => fromBackup(bad)).toThrow(
    expect.objectContaining({ reason: { key: 'advice_address', args: ['settings.push.url', ''] } }),
  );
});
