import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { hung, scanning, waitOn } from '../../rig/pentagi/scenes.ts';
import { says, usePentagi } from '../../rig/pentagi/suite.ts';
import { visit } from '../../rig/pentagi/visit.ts';
import { useBrowser } from '../../rig/suite.ts';

const browser = useBrowser();
const start = usePentagi();

async function popupOf(pentagi) {
  await visit(browser, pentagi, '/flows');
  return browser.openPage('popup');
}

test('a row has its flow number, and each Force stop names the one actor that it stops', async () => {
  const pentagi = await start();
  const flow = hung(pentagi.world, 'Legacy intranet');
  waitOn(flow, { timeout: '900' });
  const popup = await popupOf(pentagi);
  await says(
    popup,
    new RegExp(`#${flow.id}.*Legacy intranet.*Stuck\\s*Automation · terminal`, 's'),
  );
  await popup.openRow();
  await expect.poll(() => popup.button('Force stop · Automation')).toBeDefined();
  expect(await popup.text()).toContain('nmap -p- lab.invalid');
  expect(await violationsInBothThemes(popup)).toEqual([]);

  await popup.press('Force stop · Assistant');
  await says(popup, /Stopped · Assistant/);
  expect(flow.row.status).toBe('running');
});

test('a question is shown, and a failed run stays until it is dismissed', async () => {
  const pentagi = await start();
  scanning(pentagi.world, 'Staging', { ago: 900 }).ask('May I go on?', { ago: 600 });
  const failing = scanning(pentagi.world, 'Old gateway');
  const popup = await popupOf(pentagi);
  await says(popup, /Asks\s*May I go on\?/);
  await says(popup, /Old gateway/);

  failing.endTask('failed', 'The host never answered.');
  await says(popup, /Old gateway.*Failed/s);
  await popup.openRow(failing.id);
  await says(popup, /Old gateway.*Its run failed at \d+:\d\d/s);
  await popup.press('Dismiss', `[data-session="${failing.id}"]`);
  await expect.poll(() => popup.text()).not.toContain('Old gateway');
});
