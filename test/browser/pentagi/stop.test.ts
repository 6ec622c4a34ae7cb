import { beforeAll, expect, test } from 'vitest';
import { hung, scanning, waitOn } from '../../rig/pentagi/scenes.ts';
import { startPentagi } from '../../rig/pentagi/server.ts';
import { says, usePentagi } from '../../rig/pentagi/suite.ts';
import { logIn, pressNativeStop, visit, visitFlow } from '../../rig/pentagi/visit.ts';
import { use, useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();
const pillOf = ({ page }) => page.$eval('unstick-overlay >>> .pill', (pill) => pill.innerText);

// This stop takes the server's real 60 s and more, so it runs behind the other tests.
const deaf = use(startPentagi);
let deafTab;
beforeAll(async () => {
  // Under a host name of its own, as cookies take no notice of ports.
  const origin = deaf.origin.replace('localhost', '127.0.0.1');
  deafTab = await visitFlow(browser, { origin }, hung(deaf.world, 'Deaf', { deaf: true }));
  browser.tabs.pop();
  await deafTab.press('Force stop');
  await deafTab.reaches('stopping');
});

test('v2.0.0: an ignored Stop is noticed, and a stop outlasts its 5 s timeout', async () => {
  const pentagi = await start('v2.0.0');
  const flow = scanning(pentagi.world, 'Deaf', { deaf: true });
  const tab = await visitFlow(browser, pentagi, flow);
  await tab.reaches('working');
  await pressNativeStop(tab);
  await tab.reaches('stuck');
  await tab.press('Force stop');
  await says(tab, 'Waiting for the call to let go (up to 75 s in all)');
  flow.run.release();
  await tab.reaches('idle');
  await says(tab, 'Stopped');
});

test('the pill is about the assistant that is chosen, and stops that one', async () => {
  const pentagi = await start();
  const flow = scanning(pentagi.world, 'Three assistants');
  const [first, second, third] = ['First', 'Second', 'Third'].map((title) =>
    flow.addAssistant(title).begin('Scan', { ago: 2000 }),
  );
  first.call('terminal', { timeout: 60 }, { ago: 1500 });
  third.log('thoughts', 'Not mine');
  const tab = await visitFlow(browser, pentagi, flow, '?tab=assistant');
  await says(tab, 'May have hung');
  await tab.openCard();
  await says(tab, "doesn't record which assistant made this call");
  await tab.press('Close the card');
  await expect.poll(() => pillOf(tab)).toMatch(/Working.*Assistant 1/s);

  await tab.click('#picker');
  await tab.press('Force stop · Assistant 2', '.pill');
  await says(tab, /Stopped.*Assistant 2/);
  await tab.press('Force stop · Assistant 3');
  await tab.reaches('working');
  expect(pentagi.world.commands).toEqual([second, first].map(({ id }) => `stop assistant ${id}`));
  expect(flow.row.status).toBe('running');
});

test('beside a slow automation, the pill follows the tab and stops only the wait', async () => {
  const pentagi = await start();
  const flow = scanning(pentagi.world, 'Awaited', { ago: 130 });
  waitOn(flow, { timeout: 900 });
  const tab = await visitFlow(browser, pentagi, flow);
  await expect.poll(() => pillOf(tab)).toMatch(/Slow.*Automation.*terminal.*nmap -p-/s);

  await tab.click('#tabs-trigger-assistant');
  await expect.poll(() => pillOf(tab)).toMatch(/Waiting.*Assistant 1.*14:\d\d left/s);
  await says(tab, /Slow.*Automation.*nmap -p-/s);
  const cut = await tab.page.$eval(
    'unstick-overlay >>> .pill .one-line',
    (words) => words.scrollWidth - words.clientWidth,
  );
  expect(cut).toBe(0);

  await tab.press('Force stop', '.pill');
  await says(tab, /Stopped.*Assistant 1.*The automation goes on/s);
  expect(pentagi.world.commands).toEqual(['stop assistant 1']);
});

test('rows left by a restart, and an old delegation, do not make a live flow stuck', async () => {
  const pentagi = await start();
  const flow = hung(pentagi.world, 'Restarted', { ago: 9000 });
  flow.restart({ ago: 8000 });
  flow.call('coder', {}, { ago: 7000 });
  flow.run.settle(flow.call('file', {}, { ago: 5 }), { result: 'ok' });
  const tab = await visitFlow(browser, pentagi, flow);
  await says(tab, 'coder');
  expect(await tab.state()).toBe('working');
});

test('on a page whose composer and rows are not found, the pill shows and stops', async () => {
  const pentagi = await start('v2.3.0');
  const flow = hung(pentagi.world, 'Redesigned');
  const tab = await visit(browser, pentagi, '/flows');
  await tab.page.evaluate(() => {
    new MutationObserver(() => {
      for (const element of document.querySelectorAll('textarea, nav, aside a, .bg-destructive')) {
        for (const hook of ['name', 'aria-label', 'data-sidebar']) element.removeAttribute(hook);
      }
    }).observe(document.body, { childList: true, subtree: true });
  });
  await tab.click('tbody td');
  await tab.reaches('stuck');
  expect(await tab.page.$('textarea[name]')).toBeNull();
  await expect.poll(() => tab.badges()).toEqual([]);
  await tab.press('Force stop', '.pill');
  await says(tab, 'Stopped');
  expect(flow.row.status).toBe('waiting');
});

test('an expired login, a missing privilege and a refused origin each have their words', async () => {
  const pentagi = await start();
  const { world } = pentagi;
  const flow = hung(world, 'Guarded');
  world.privileges.delete('toolcalls.view');
  const tab = await visitFlow(browser, pentagi, flow);
  await says(tab, 'lacks the privilege “toolcalls.view”');
  expect(await tab.state()).toBe('offline');

  world.privileges.add('toolcalls.view');
  world.logins.clear();
  await says(tab, 'login has expired');
  expect(await tab.button('Sign in')).toBeDefined();

  // The back-off doubles, so after 9 s of silence no poll is due for 7 more: only Retry can help.
  const silentMs = () => Date.now() - pentagi.requests.at(-1).at;
  await expect.poll(silentMs, { timeout: 60_000 }).toBeGreaterThan(9000);
  await logIn(tab);
  await tab.press('Retry');
  await tab.reaches('stuck', { timeoutMs: 5000 });

  world.refusesCommands = true;
  await tab.press('Force stop');
  await says(tab, 'refused this origin');
  expect(flow.row.status).toBe('running');
});

test('a stop that is never obeyed ends, and says that only a restart is left', async () => {
  await deafTab.page.bringToFront();
  await expect.poll(() => deafTab.text(), { timeout: 110_000 }).toContain('It is still running');
  await says(deafTab, 'only a restart of the PentAGI backend is left');
  await says(deafTab, /Stopping the automation \(up to 60 s\)\s+no answer/);
  expect(await deafTab.state()).toBe('stuck');
  expect(deaf.world.commands).toEqual(['stop flow 1']);
});

test('after a stopped command it says where to look, and Finish flow asks first', async () => {
  const pentagi = await start();
  const flow = scanning(pentagi.world, 'Scan');
  const tab = await visitFlow(browser, pentagi, flow);
  await tab.press('Force stop');
  await says(tab, new RegExp(`nmap -p- lab.invalid\\s+docker top pentagi-terminal-${flow.id}`));
  await tab.press('Finish flow');
  await says(tab, 'all files outside /work');
  expect(pentagi.world.commands).toEqual([`stop flow ${flow.id}`]);
  await tab.press('Finish flow now');
  await tab.reaches('finished');
  expect(pentagi.world.commands.at(-1)).toBe(`finish flow ${flow.id}`);
});
