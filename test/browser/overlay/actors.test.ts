import { expect, test } from 'vitest';
import { scanning, waitOn } from '../../rig/pentagi/scenes.ts';
import { usePentagi } from '../../rig/pentagi/suite.ts';
import { visitFlow } from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();
const textOf = async (tab, selector) =>
  (await tab.find(selector)).evaluate((element) => element.innerText.replace(/\s+/g, ' '));

test('the pill is about the actor in view, and each Force stop says whom it hits', async () => {
  const pentagi = await start();
  const flow = scanning(pentagi.world, 'Two actors', { ago: 200 });
  waitOn(flow, { timeout: 900 });
  const tab = await visitFlow(browser, pentagi, flow, '?tab=assistant');
  await expect
    .poll(() => textOf(tab, '.pill'))
    .toMatch(/^Waiting Assistant.* \d+:\d\d left.* Force stop · Assistant/);
  expect(await textOf(tab, '.other-actor')).toMatch(
    /^Slow Automation · terminal · running for .*nmap -p- lab.invalid.* Force stop · Automation/,
  );

  await tab.press('Force stop', '.pill');
  await expect.poll(() => tab.text()).toContain('Stopped · Assistant');
  expect(pentagi.world.commands).toEqual(['stop assistant 1']);

  await tab.press('Force stop · Automation');
  await expect.poll(() => textOf(tab, '.pill')).toMatch(/^Stopped Automation/);
});

test('a run that fails says so until it is dismissed', async () => {
  const pentagi = await start();
  const flow = scanning(pentagi.world, 'Doomed');
  const tab = await visitFlow(browser, pentagi, flow);
  await tab.reaches('working');
  flow.endTask('failed', 'The host never answered.');
  await expect.poll(() => tab.text()).toContain('The run has failed.');
  await tab.press('Dismiss');
  await expect.poll(() => tab.text()).not.toContain('The run has failed.');
});
