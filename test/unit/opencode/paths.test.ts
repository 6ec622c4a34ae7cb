import { expect, test } from 'vitest';
import { pathOf, sessionIdIn } from '@/lib/backends/kit/opencode/paths';

const origin = 'http://127.0.0.1:4096';

test.each([
  ['/server/aHR0cDovLzEyNy4wLjAuMTo0MDk2/session/ses_a1B', 'ses_a1B'],
  [pathOf('https://elsewhere.example', 'ses_a1B'), undefined],
  [pathOf(origin, '../../global/dispose'), undefined],
  ['/L2hvbWUvbWUvc2hvcA/session/ses_a1B', 'ses_a1B'],
  ['/L2hvbWUvbWUvc2hvcA/session', undefined],
  ['/new-session?draftId=1', undefined],
  ['/', undefined],
])('%s shows the session %s', (path, id) => {
  expect(sessionIdIn(new URL(path, origin))).toBe(id);
});

test.each(['/home/me/博客 & notes', 'C:\\work\\shop?'])(
  'a session in %s has its address',
  (directory) => {
    const path = pathOf(origin, 'ses_a1B', directory);
    expect(path).toBe(`/${Buffer.from(directory).toString('base64url')}/session/ses_a1B`);
    expect(sessionIdIn(new URL(path, origin))).toBe('ses_a1B');
  },
);
