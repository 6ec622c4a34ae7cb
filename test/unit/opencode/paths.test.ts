import { expect, test } from 'vitest';
import { pathOf, sessionIdIn } from '@/lib/backends/opencode/paths';

const origin = 'http://127.0.0.1:4096';

test.each([
  ['/server/aHR0cDovLzEyNy4wLjAuMTo0MDk2/session/ses_a1B', 'ses_a1B'],
  [pathOf('https://elsewhere.example', 'ses_a1B'), undefined],
  [pathOf(origin, '../../global/dispose'), undefined],
  ['/new-session?draftId=1', undefined],
  ['/', undefined],
])('%s shows the session %s', (path, id) => {
  expect(sessionIdIn(new URL(path, origin))).toBe(id);
});
