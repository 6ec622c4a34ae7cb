import { expect, test } from 'vitest';
import { everyState, hung } from '../../rig/pentagi/scenes.ts';
import { says, usePentagi } from '../../rig/pentagi/suite.ts';
import { rowsOf, visit, visitFlow } from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

test('behind a self-signed certificate, list, sidebar and header show every state', async () => {
  const pentagi = await start();
  const { stuck } = everyState(pentagi.world);
  const tab = await visit(browser, pentagi, '/flows');
  expect(tab.wasWarned).toBe(true);
  await expect
    .poll(async () => (await rowsOf(tab)).map(({ state, words }) => state && `${state}: ${words}`))
    .toEqual([
      expect.stringMatching(/^working: Working · terminal · running for \d+ (s|min)$/),
      expect.stringMatching(/^stuck: Stuck · terminal · running for \d+ (s|min)$/),
      expect.stringMatching(/^slow: Slow · terminal/),
      'never-started: Never started',
      'needs-you: Needs you',
      undefined,
      'failed: Failed',
      undefined,
    ]);

  const layout = () =>
    tab.page.$$eval('td', (cells) => cells.map((cell) => [cell.offsetWidth, cell.offsetHeight]));
  const withBadges = await layout();
  const hiding = await tab.page.addStyleTag({ content: 'unstick-badge { display: none }' });
  expect(await layout()).toEqual(withBadges);
  await hiding.evaluate((style) => style.remove());

  // A click on the badge is a click on its row.
  await (await tab.page.$(`td unstick-badge[data-session="${stuck.id}"] >>> .badge`)).click();
  await tab.reaches('stuck');
  const states = (where) =>
    tab.page.$$eval(`${where} unstick-badge`, (all) => all.map(({ dataset }) => dataset.state));
  await expect.poll(() => states('header')).toEqual(['stuck']);
  expect(await states('aside')).toEqual(['working', 'stuck', 'slow', 'never-started', 'needs-you']);

  const cutTitles = await tab.page.$$eval('aside .truncate', (titles) =>
    titles.filter((title) => title.scrollWidth > title.clientWidth),
  );
  expect(cutTitles).toEqual([]);

  await tab.click('a[href="/flows"]');
  await expect.poll(() => states('tbody')).toHaveLength(6);
  expect(await states('header')).toEqual([]);
  expect(await tab.state()).toBeUndefined();
  expect(pentagi.world.commands).toEqual([]);
});

test.for(['v2.2.0', 'v2.1.0'])('%s: the hung automation is stopped alone', async (version) => {
  const pentagi = await start(version);
  const flow = hung(pentagi.world, 'Hung');
  const assistant = flow.addAssistant('Helper').begin('Think');
  const tab = await visitFlow(browser, pentagi, flow);
  await tab.reaches('stuck');
  await says(tab, 'nmap -p- lab.invalid');
  await tab.press('Force stop', '.pill');
  await says(tab, /Stopped.*Automation/);
  await says(tab, 'running assistants go on. A terminal command may still be running');
  expect(pentagi.world.commands).toEqual(['stop flow 1']);
  expect([flow.row.status, assistant.row.status]).toEqual(['waiting', 'running']);
  // On v2.1.0 the call's row still says `running`.
  await tab.reaches('working');
});
