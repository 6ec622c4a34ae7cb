import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, browser, watch } = usePiWeb();

test('a typed budget warns, stops the run, and is granted again by Continue', async () => {
  // Each step costs $0.01, and lasts until the test lets it end.
  const gates = ['one', 'two', 'three', 'four', 'five'].map((name) => join(pi.home, name));
  const steps = gates.map((gate) => bash(`while [ ! -e ${gate} ]; do sleep 0.1; done`));
  const open = (from, to) => Promise.all(gates.slice(from, to).map((it) => writeFile(it, '')));
  const { id, tab } = await watch('Count the stock', ...steps);
  const stopBox = async () => (await tab.button('Force stop')).boundingBox();
  await expect.poll(() => tab.text()).toMatch(/\d+ s · 1 step · \$0\.01/);
  const before = await stopBox();
  await open(0, 2);
  await expect.poll(() => tab.text()).toContain('3 steps · $0.03');
  expect(await stopBox()).toEqual(before);

  // Half of the figure is below what the run has cost, and a look at the run doesn't save it.
  const options = await browser.openPage('options');
  const field = await options.page.waitForSelector('input[name=costUsd]');
  await field.type('.02');
  await tab.page.bringToFront();
  await open(2, 3);
  await expect.poll(() => tab.text()).toContain('4 steps · $0.04');
  expect((await browser.stored('settings'))?.budget).toBeUndefined();
  await options.page.bringToFront();
  await options.fill('input[name=costUsd]', '€5');
  await expect.poll(() => options.text()).toContain('Enter the cost in US dollars');
  expect(await violationsInBothThemes(options)).toEqual([]);
  await options.fill('input[name=costUsd]', '$0,05');
  await expect.poll(() => field.evaluate(({ value }) => value)).toBe('0.05');

  await tab.page.bringToFront();
  await expect.poll(() => tab.text()).toContain('It has used $0.04, and the limit is $0.05');
  await open(3, 4);
  await tab.reaches('failed');
  expect([await tab.reason(), await pi.isRunning(id)]).toEqual(['over-budget', false]);
  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.text()).toMatch(/\$0\.05\s+Over budget/);

  pi.model.script('Continue from where you left off', bash('sleep 3600'));
  await tab.page.bringToFront();
  await tab.press('Continue');
  await tab.reaches('working');
  await expect.poll(() => tab.text()).toContain('1 step · $0.01');
});
