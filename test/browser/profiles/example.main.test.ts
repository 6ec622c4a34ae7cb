import { expect, test } from 'vitest';
import { exampleFor } from '../../rig/example-profile.ts';
import { send } from '../../rig/opencode/page.ts';
import { outcomes } from '../../rig/opencode/scenes.ts';
import { overlays, useProfiles } from '../../rig/profile-suite.ts';

const { app, browser, proxy, openHung, importing } = useProfiles();

test('the example is imported, tested and saved, and frees a hung session with no reload', async () => {
  const { id, url, tab } = await openHung('Sync <b>stock</b>');
  const asWindowsSavesIt = `\ufeff${exampleFor(proxy.origin).replaceAll('\n', '\r\n')}`;
  const options = await importing(Buffer.from(asWindowsSavesIt, 'utf16le'));
  expect(await options.text()).toMatch(
    /While watching\s+GET \/session\/\{\{id\}\}.*On Force stop\s+POST \/session\/\{\{id\}\}\/abort/s,
  );
  expect([await browser.stored('profiles'), proxy.asked(), await overlays(tab)]).toEqual([
    {},
    [],
    0,
  ]);

  await options.page.bringToFront();
  await options.fill('input[name=session]', url);
  await options.press('Test', '.advanced');
  await expect.poll(() => options.text()).toMatch(/Working\s+sync_inventory/);
  expect(await options.text()).toMatch(/"type": "busy".*read\.state\s+"busy"/s);
  expect(await options.text()).toContain('Sync <b>stock</b>');
  expect(proxy.commands()).toEqual([]);

  await options.press('Save profile');
  await tab.page.bringToFront();
  await tab.reaches('working');
  await tab.openCard();
  await expect.poll(() => tab.text()).toContain('sync_inventory');
  await tab.press('Force stop');
  await tab.reaches('idle');
  await expect
    .poll(() => proxy.commands())
    .toMatchObject([{ url: `/session/${id}/abort`, status: 200 }]);
  await expect.poll(() => outcomes(app, id)).toEqual(['error']);
  await send(tab, 'Go on');
  await expect.poll(() => app.texts(id)).toContain('Answered: Go on');
});
