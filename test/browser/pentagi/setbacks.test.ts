import { expect, test } from 'vitest';
import { goRound, hung, scanning } from '../../rig/pentagi/scenes.ts';
import { says, usePentagi } from '../../rig/pentagi/suite.ts';
import { pressNativeStop, visitFlow } from '../../rig/pentagi/visit.ts';
import { shows } from '../../rig/setbacks.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

test('two calls in turn are a loop, with what the flow has used', async () => {
  const pentagi = await start();
  const flow = pentagi.world.addFlow('Circles').startTask('Map the lab host');
  goRound(flow, 4);
  const tab = await visitFlow(browser, pentagi, flow);
  await shows(tab, 'slow', 'repeating');
  await tab.openCard();
  await says(
    tab,
    /4 rounds · 8,000 tokens in this session · \$0\.08.*terminal: ls.*terminal: pwd/s,
  );
});

test('a flow that died in planning is not continued, as that would lose the request', async () => {
  const pentagi = await start();
  const flow = pentagi.world.addFlow('Dies').beginPlanning('Map the lab host');
  const tab = await visitFlow(browser, pentagi, flow);
  await tab.reaches('working');
  flow.die();
  await says(tab, 'Send your request again');
  expect(await tab.button('Continue')).toBeFalsy();
});

test('after Keep waiting the header does not say Waiting, which is idle to PentAGI', async () => {
  const pentagi = await start();
  const tab = await visitFlow(browser, pentagi, hung(pentagi.world, 'Hangs'));
  await tab.reaches('stuck');
  await tab.press('Keep waiting');
  const texts = async () => (await tab.badges()).map(({ text }) => text).join();
  await expect.poll(texts).toContain('Still running');
  expect(await texts()).not.toContain('Waiting');
});

test('a flow that died has ended early, in neutral words, and Continue resumes it', async () => {
  const pentagi = await start();
  const flow = scanning(pentagi.world, 'Dies');
  const tab = await visitFlow(browser, pentagi, flow);
  await tab.reaches('working');
  flow.die();
  await shows(tab, 'failed', 'ended-early');
  await says(tab, 'Unfinished');
  await says(tab, "doesn't record whether it died or was stopped");
  await tab.press('Continue');
  await tab.reaches('working');
  expect(pentagi.world.commands).toEqual([expect.stringMatching(/^input to flow 1: Your last/)]);

  await pressNativeStop(tab);
  await shows(tab, 'idle', undefined);
});
