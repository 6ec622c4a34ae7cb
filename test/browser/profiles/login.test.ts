import { expect, test } from 'vitest';
import { exampleFor } from '../../rig/example-profile.ts';
import { useProfiles } from '../../rig/profile-suite.ts';

const password = 'correct-horse';
const { app, store, switchOffBuiltIn, openHung } = useProfiles({ password });

test("a profile works with the browser's Basic login", async () => {
  const { origin } = app;
  await switchOffBuiltIn(origin);
  await store({ [origin]: exampleFor(origin) });
  const before = (page) => page.authenticate({ username: 'opencode', password });
  const { id, tab } = await openHung('Behind a login', { origin, before });
  await tab.page.authenticate(null);
  await tab.press('Force stop');
  await tab.reaches('idle');
  expect(await app.status(id)).toBe('idle');
});
