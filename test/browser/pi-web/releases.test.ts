import { expect, test } from 'vitest';
import { draft, hungScript, pressNativeStop, rescue } from '../../rig/pi-web/page.ts';
import { releases } from '../../rig/pi-web/releases.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, watch } = usePiWeb();

test.each(Object.keys(releases))('%s: an ignored Stop ends in Install and stop', async (name) => {
  proxy.setRelease(releases[name]);
  const { id, tab } = await watch('Migrate', { calls: [hungScript] });
  await expect.poll(() => tab.text()).toContain('ctx_execute');
  await pi.command(id, { type: 'follow_up', message: 'Queued' });
  await pressNativeStop(tab);
  await rescue(tab);
  expect(await pi.results(id)).toMatchObject([{ toolName: 'ctx_execute', isError: true }]);
  await expect.poll(() => draft(tab)).toBe('Queued');
});
