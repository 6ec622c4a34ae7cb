import { describe, expect, test } from 'vitest';
import { violations } from '../../rig/accessibility.ts';
import { neverStarted, scanning, waitOn } from '../../rig/pentagi/scenes.ts';
import { says, usePentagi } from '../../rig/pentagi/suite.ts';
import {
  draft,
  overlayIsPlaced,
  pressNativeStop,
  type,
  visitFlow,
} from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

test('the card has the five views and every actor, and shows markup as text', async () => {
  const pentagi = await start();
  const flow = pentagi.world.addFlow('Flow');
  flow.startTask('Earlier', { plan: ['Old step'] }).endTask('finished', '<b>Port 22</b>');
  flow.startTask('Map the host').call('terminal', { message: 'Scanning all ports' });
  flow.addAssistant('Resting');
  waitOn(flow, { timeout: '300' });
  const tab = await visitFlow(browser, pentagi, flow, '?tab=assistant');
  await says(tab, /wait_flow_completion · 4:\d\d left/);
  await tab.openCard();
  await says(
    tab,
    /Automation\s+Working.*Assistant 1\s+Waiting.*Progress report.*Assistant 2\s+Idle.*Resting/s,
  );
  await says(tab, "waits for the automation's task “Map the host”");

  const views = {
    Tasks: 'Earlier finished <b>Port 22</b> Map the host running',
    Subtasks: /Old step finished .* Scan the ports running .* Write up the findings planned/,
    Now: /Scan the ports running .* Scanning all ports$/,
    Planned: /Planned Probe the web service planned .* Write up the findings planned/,
    Summary: '1 running · 2 planned · 1 finished Active Map the host › Scan the ports',
  };
  const shown = () =>
    tab.page.$eval('unstick-overlay >>> [data-view]', (view) =>
      view.innerText.replace(/\s+/g, ' '),
    );
  for (const [name, words] of Object.entries(views)) {
    await tab.press(name);
    await expect.poll(shown).toMatch(words);
  }
  expect(await violations(tab, 'unstick-overlay')).toEqual([]);
});

describe('a wait', () => {
  test('has its own words for each way of ending', async () => {
    const pentagi = await start();
    const wait = (flow, options) => waitOn(flow, options).flow;
    const scan = () => scanning(pentagi.world, 'Flow', { ago: 100 });
    const endings = {
      '“Map the lab host” failed. No route': wait(scan()).endTask('failed', 'No route'),
      'stopped waiting after 0:30, with the automation still': wait(scan(), {
        timeout: 30,
        ago: 40,
      }),
      'no task was running': wait(scan().endTask('finished', '')),
      'the flow had no tasks yet': wait(pentagi.world.addFlow('Flow')),
      'The wait itself failed, which doesn': wait(scan(), { timeout: 1.5 }),
    };
    const tab = await visitFlow(browser, pentagi, { id: 1 });
    for (const [words, flow] of Object.entries(endings)) {
      await tab.click(`a[href="/flows/${flow.id}"]`);
      await tab.page.waitForSelector(`header unstick-badge[data-session="${flow.id}"]`);
      await overlayIsPlaced(tab);
      await tab.openCard();
      await says(tab, words);
    }
  });

  test.for(['ea665308', 'v2.1.0'])('%s: once cancelled, can be kept for free', async (version) => {
    const pentagi = await start(version);
    const flow = scanning(pentagi.world, 'Flow');
    waitOn(flow, { timeout: 900 });
    const tab = await visitFlow(browser, pentagi, flow, '?tab=assistant');
    await tab.reaches('waiting');
    await pressNativeStop(tab);
    await says(tab, 'Only the wait was cancelled');
    await tab.press('Tell me when it ends');
    await says(tab, "You'll be told when it ends");
    flow.endTask('finished', 'Port 443 is open.');
    await says(tab, /you were watching has ended\.\s.*finished. Port 443 is open./s);
    expect(pentagi.world.commands).toEqual(['stop assistant 1']);
  });

  test('that was cancelled is told once, and stays dismissed after a reload', async () => {
    const pentagi = await start();
    const flow = scanning(pentagi.world, 'Flow');
    await waitOn(flow, { timeout: 900 }).stop();
    const tab = await visitFlow(browser, pentagi, flow, '?tab=assistant');
    await says(tab, 'Only the wait was cancelled');
    await tab.openCard();
    await says(tab, "That didn't fail or stop the flow. “Map the lab host” is running.");
    await expect.poll(async () => (await tab.text()).match(/cancelled/g)).toHaveLength(1);

    await tab.press('Close the card');
    await tab.press('Dismiss');
    await expect.poll(() => tab.text()).not.toContain('cancelled');
    await tab.page.reload();
    await says(tab, 'Force stop');
    expect(await tab.text()).not.toContain('cancelled');

    await waitOn(flow, { timeout: 900 }).stop();
    await says(tab, 'Only the wait was cancelled');
  });
});

describe('a flow that never started', () => {
  test("is warned of, its toast is explained, and a fresh flow gets the user's text", async () => {
    const pentagi = await start();
    const { commands } = pentagi.world;
    const tab = await visitFlow(browser, pentagi, neverStarted(pentagi.world, 'Flow'));
    await says(tab, 'set-up never finished');
    await type(tab, 'Check "the" API\n');
    await says(tab, '“flow 1 is not completed” means that this flow never started');
    await expect.poll(() => draft(tab)).toBe('');

    await tab.press('Create a fresh flow');
    await says(tab, 'spends tokens with the provider “scripted”');
    expect(commands).toHaveLength(1);
    expect(await violations(tab, 'unstick-overlay')).toEqual([]);
    await tab.press('Create a fresh flow now');
    await says(tab, 'Open flow 2');

    await tab.press('Discard this flow');
    await says(tab, "deletes flow 1, its container and its vector memory. It can't be undone.");
    expect(commands.slice(1)).toEqual(['create assistant in flow 0: Check "the" API']);
    await tab.press('Discard this flow now');
    await says(tab, /Discarded.*Open flow 2/s);
    expect(pentagi.world.flows().map(({ id }) => id)).toEqual([2]);
  });

  test('is told from one being set up, and can be started', async () => {
    const pentagi = await start('ea665308');
    const flow = neverStarted(pentagi.world, 'Flow', { ago: 100, container: false });
    const tab = await visitFlow(browser, pentagi, flow);
    await says(tab, 'set-up');
    expect(await tab.state()).toBe('working');
    expect(await tab.button('Discard')).toBeUndefined();

    flow.row.terminals = [{ name: 'sandbox', connected: true }];
    await type(tab, 'Scan the lab');
    await tab.reaches('never-started', { timeoutMs: 40_000 });
    await tab.press('Start this flow');
    await says(tab, 'starts the automation of flow 1, not an assistant');
    expect(pentagi.world.commands).toEqual([]);
    await tab.press('Start this flow now');
    await tab.reaches('working');
    expect(pentagi.world.commands).toEqual(['input to flow 1: Scan the lab']);
  });

  test('is not offered for Discard until PentAGI itself says so', async () => {
    const pentagi = await start();
    const { world } = pentagi;
    world.setUpFlow('Healthy', { ago: 100 });
    const flow = neverStarted(world, 'Cut off', { container: false, loaded: false });
    const tab = await visitFlow(browser, pentagi, { id: 1 });
    await says(tab, 'set-up');
    expect(await tab.state()).toBe('working');
    expect(await tab.button('Discard')).toBeUndefined();

    await tab.click(`aside a[href="/flows/${flow.id}"]`);
    await says(tab, 'may only be slow');
    expect(await tab.button('Discard')).toBeUndefined();
    await type(tab, 'Hello\n');
    await expect.poll(() => tab.button('Discard this flow')).toBeDefined();
    expect(await tab.button('Start this flow')).toBeUndefined();
  });
});
