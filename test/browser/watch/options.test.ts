import { existsSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { recordCopies } from '../../rig/files.ts';
import { bash } from '../../rig/pi-web/page.ts';
import { companionOfVersion, companionSource } from '../../rig/pi-web/server.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, browser, watch, setSite } = usePiWeb();
const settingsIn = ({ page }) =>
  page.evaluate(async () => (await chrome.storage.local.get()).settings);

test('thresholds are saved and take effect, and a wrong one is explained', async () => {
  const { tab } = await watch('Thresholds', bash('sleep 3600'));
  const options = await browser.openAdvanced();
  await options.fill('input[name=stuckS]', '5 min');
  await expect.poll(() => options.text()).toContain('Not saved');
  await options.fill('input[name=slowS]', '1');
  await tab.reaches('slow');
  await options.fill('input[name=tool]', 'bash');
  await options.press('Add tool');
  await options.fill('[aria-label=bash] input[name=stuckS]', '2');
  await tab.reaches('stuck');
  expect(await settingsIn(options)).toMatchObject({
    thresholds: { slowS: 1, stuckS: 300 },
    tools: { bash: { stuckS: 2 } },
  });
});

test('the companion can be installed, updated and removed', async () => {
  await watch('Companion', bash('sleep 3600'));
  const source = companionSource;
  const openSite = async () => {
    const options = await browser.openPage('options');
    await options.click(`[data-site="${proxy.origin}"] summary`);
    return options;
  };
  let options = await openSite();
  await expect.poll(() => options.text()).toContain('Not installed');
  expect(proxy.commands()).toEqual([]);
  await options.press('Install');
  await expect.poll(() => options.text()).toContain(`is installed at ${pi.companionFile}`);

  await writeFile(pi.companionFile, companionOfVersion(2));
  await pi.kill();
  await pi.start();
  options = await openSite();
  await options.press('Update');
  await expect.poll(() => options.text()).toMatch(/Version \d+ is installed/);
  expect(readFileSync(pi.companionFile, 'utf8')).toBe(source);

  proxy.setFault(({ method }, response, forward) =>
    method === 'GET' ? forward() : response.writeHead(502).end(),
  );
  await options.press('Remove: Companion');
  await expect.poll(() => options.text()).toMatch(/It was not removed\..*HTTP 502/);
  expect(existsSync(pi.companionFile)).toBe(true);

  proxy.setFault(undefined);
  await options.press('Remove: Companion');
  await expect.poll(() => options.text()).toContain('Not installed');
  expect(existsSync(pi.companionFile)).toBe(false);
});

test('history gives a report, with arguments only when asked, and can be cleared', async () => {
  await setSite({ stuckS: 1, autoStopS: 3600 });
  const { tab } = await watch('For the record', bash('sleep 3600 # hunter2'));
  await tab.reaches('stuck');
  await tab.press('Force stop');
  await tab.reaches('idle');

  const options = await browser.openPage('options');
  await expect.poll(() => options.text()).toMatch(/Stopped\s+bash · For the record/);
  await options.click(`[data-site="${proxy.origin}"] summary`);
  await expect.poll(() => options.text()).toContain('Companion');
  expect(await violationsInBothThemes(options)).toEqual([]);

  const copied = await recordCopies(options);
  await options.press('Copy report');
  await expect.poll(copied).toMatch(/version `0\.9\.3`.*stuck in `bash`.*1\. `abort`/s);
  expect(await copied()).not.toContain('hunter2');
  await options.click('section:has(.history) input[type=checkbox]');
  await options.press('Copy report');
  await expect.poll(copied).toContain('hunter2');

  await options.press('Clear history');
  await expect.poll(() => browser.stored('history')).toEqual([]);
});
