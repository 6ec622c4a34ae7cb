import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { remoteHost } from '../../rig/browser.ts';
import { exampleFor } from '../../rig/example-profile.ts';
import { chooseFile, downloadBy } from '../../rig/files.ts';
import { overlays, retype, useProfiles } from '../../rig/profile-suite.ts';

const { browser, proxy, store, switchOffBuiltIn, openHung, importing } = useProfiles();
const canSave = async (options) =>
  (await options.button('Save profile')).evaluate((it) => !it.disabled);

test('a new profile with a mistake is not saved, and once mended is exported as written', async () => {
  const options = await browser.openAdvanced();
  await options.press('Add profile');
  await retype(options, 'aria-label=Stop]', '=Stop]');
  await expect.poll(() => options.text()).toContain('stopButton is not a CSS selector');
  expect(await canSave(options)).toBe(false);
  expect(await violationsInBothThemes(options)).toEqual([]);

  await retype(options, '[=Stop]', '.stop');
  await retype(options, 'POST', 'DELETE');
  await expect.poll(() => options.text()).toContain('It sends a DELETE');
  const written = await options.page.$eval('textarea', ({ value }) => value);
  await options.press('Save profile');
  expect(await downloadBy(options, 'Export: http://localhost:3000')).toBe(written);
});

test('an import replaces nothing unasked, and a file that is not text changes nothing', async () => {
  const before = { [proxy.origin]: exampleFor(proxy.origin).replace('by profile', 'of old') };
  await store(before);
  const options = await importing();
  expect(await options.text()).toContain('already has a profile');
  await options.press('Cancel');
  await options.page.waitForSelector('input[name=profile]');
  await chooseFile(options, 'profile', Buffer.from([0x7b, 0xe9, 0x7d]));
  await expect.poll(() => options.text()).toContain('Save it as UTF-8');
  expect(await browser.stored('profiles')).toEqual(before);
});

test('a remote profile sends nothing until its site is enabled, which is offered', async () => {
  const origin = `http://${remoteHost}:${proxy.port}`;
  await switchOffBuiltIn(origin);
  const { id, tab } = await openHung('Remote', { origin });
  await browser.acceptPromptFor(`http://${remoteHost}/*`);
  const options = await importing(exampleFor(origin));
  await options.fill('input[name=session]', id);
  await options.press('Test', '.advanced');
  await expect.poll(() => options.text()).toContain('Nothing was sent');
  await options.press('Save profile');
  await options.page.waitForSelector('[data-profile]');
  expect([await overlays(tab), proxy.asked()]).toEqual([0, []]);
  expect(await violationsInBothThemes(options)).toEqual([]);

  await options.press('Enable on this site', '[data-profile]');
  await tab.reaches('working');
  await options.press('Edit');
  await options.fill('input[name=session]', id);
  await options.press('Test', '.advanced');
  await expect.poll(() => options.text()).toMatch(/Working\s+sync_inventory/);
  expect(await violationsInBothThemes(options)).toEqual([]);
});
