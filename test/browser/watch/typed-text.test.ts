// What the user has typed outlives the page that it was typed in.
import { expect, test } from 'vitest';
import { retype } from '../../rig/profile-suite.ts';
import { answers, shows, useChat } from '../../rig/setbacks.ts';

const { app, browser, begin, run } = useChat('pi-web');

const textIn = async (field) => (await field).evaluate(({ value }) => value);

async function typeOver(found, text) {
  const field = await found;
  await field.evaluate((it) => it.select());
  await field.type(text);
}

test('an edited Continue prompt outlives a reload and the popup', async () => {
  const { id, tab } = await begin({}, 'List the files', run('ls'), { text: '' });
  await shows(tab, 'failed', 'ended-early');
  const inTab = () => tab.find('.continue textarea');
  await typeOver(inTab(), 'Please');
  await tab.go(app.url(id));
  await expect.poll(() => textIn(inTab())).toBe('Please');

  const popup = await browser.openPage('popup');
  await popup.openRow(id);
  const inPopup = () => popup.page.waitForSelector('textarea');
  await expect.poll(() => textIn(inPopup())).toBe('Please');
  await typeOver(inPopup(), 'Please finish');
  await popup.close();
  await tab.page.bringToFront();
  await expect.poll(() => textIn(inTab())).toBe('Please finish');
  await tab.press('Continue');
  await answers(tab, 'Please finish');
});

test('an auto-stop time outlives its tab, and being switched off', async () => {
  const origin = 'https://agents.example.com';
  const site = async () => (await browser.stored('settings')).sites[origin];
  await browser.setSettings({ sites: { [origin]: { autoStopS: 120 } } });
  const closed = await browser.openAdvanced();
  await closed.click(`[data-site="${origin}"] summary`);
  await typeOver(closed.page.waitForSelector('input[name=autoStopS]'), '600');
  await closed.close();
  await expect.poll(site).toEqual({ autoStopS: 600 });

  const options = await browser.openAdvanced();
  const choose = (choice) => options.page.select(`select[name="whenStuck ${origin}"]`, choice);
  await options.click(`[data-site="${origin}"] summary`);
  await choose('tell');
  await expect.poll(site).toEqual({ lastAutoStopS: 600 });
  await choose('stop');
  await expect.poll(site).toEqual({ autoStopS: 600 });
});

test('an unsaved profile outlives its tab, until it is cancelled', async () => {
  const closed = await browser.openAdvanced();
  await closed.press('Add profile');
  await retype(closed, 'localhost:3000', 'half typed');
  await closed.close();

  const options = await browser.openAdvanced();
  expect(await textIn(options.page.waitForSelector('textarea'))).toContain('half typed');
  await options.press('Cancel');
  await (await browser.openAdvanced()).page.waitForSelector('input[name=profile]');
});
