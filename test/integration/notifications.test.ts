import { describe, expect, test } from 'vitest';
import { minute, second } from '@/lib/model/time';
import { ask, bash, hangs, prints, say } from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { answer, refuse } from './harness/network.ts';
import { pass, until, useWorld } from './harness/world.ts';

test('a hang gives one notification, with no arguments in it, and one count', async () => {
  const { watch, browser } = useWorld();
  await watch('Deploy the shop', bash('sleep 3600 # hunter2'));
  await pass(20 * minute);
  expect(browser.notifications).toMatchObject([
    { title: 'Deploy the shop', headline: 'Stuck in bash' },
  ]);
  expect(JSON.stringify(browser.notifications)).not.toContain('hunter2');
  expect((await browser.toolbar()).badge).toBe('1');
});

test('a long silence that ends just in time gives none', async () => {
  const { watch, browser, history } = useWorld();
  const { tab } = await watch('Long build', bash('make', { ms: 299 * second }));
  await pass(10 * minute);
  expect([tab.state, browser.notifications, await history()]).toEqual(['idle', [], []]);
});

test('a hang that the user is looking at gives none', async () => {
  const { watch, browser } = useWorld();
  const { tab } = await watch('In plain sight', hangs);
  tab.activate();
  await pass(10 * minute);
  expect([tab.state, browser.notifications]).toEqual(['stuck', []]);
});

test('each kind can be switched off', async () => {
  const { watch, browser, setSettings } = useWorld();
  await setSettings({ notify: { stuck: false, needsYou: true } });
  await watch('Hangs', hangs);
  await watch('Asks', ask('Deploy?'));
  await pass(10 * minute);
  expect(browser.notifications).toMatchObject([{ headline: 'Allow asks_first?' }]);
  expect((await browser.toolbar()).badge).toBe('2');
});

test('one is withdrawn when its cause has passed', async () => {
  const { watch, browser } = useWorld();
  await watch('Asks', ask('Deploy?', minute), prints);
  await until(async () => (await browser.shownNotifications()).length === 1);
  await pass(minute + second);
  expect([await browser.shownNotifications(), (await browser.toolbar()).badge]).toEqual([[], '']);
});

test('a click on one brings up its tab, even after the worker was ended', async () => {
  const { watch, browser } = useWorld();
  const { tab } = await watch('Asks', ask('Deploy?'));
  await until(() => browser.notifications.length === 1);
  browser.endWorker();
  await pass(second);
  browser.emit('notifications.onClicked', browser.notifications[0].id);
  await until(() => tab.presence.hasFocus, second);
  expect([browser.notifications.length, await browser.shownNotifications()]).toEqual([1, []]);
});

test('several that fall due at once are all made, with a gap that Firefox needs', async () => {
  const { app, open, browser } = useWorld();
  for (const title of ['One', 'Two', 'Three']) app.run(title, ask('Deploy?'));
  open();
  await pass(minute);
  const times = browser.notifications.map(({ at }) => at);
  expect(await browser.shownNotifications()).toHaveLength(3);
  expect(Math.min(times[1] - times[0], times[2] - times[1])).toBeGreaterThanOrEqual(500);
});

test('those that wait their turn outlive the worker, and none is made twice', async () => {
  const { app, open, browser } = useWorld();
  const titles = ['One', 'Two', 'Three'];
  for (const title of titles) app.run(title, ask('Deploy?'));
  open();
  await until(() => browser.notifications.length > 0);
  expect(browser.notifications).toHaveLength(1);
  browser.endWorker();
  await pass(minute);
  expect(browser.notifications.map(({ title }) => title).sort()).toEqual(titles.sort());
});

test('the end of a run is announced only if the user asked for that', async () => {
  const { watch, browser } = useWorld();
  const { session, tab } = await watch('Followed', say(minute));
  await watch('Not followed', say(minute));
  await tab.command('tellWhenDone', { actorId: session.id });
  await pass(2 * minute);
  expect(browser.notifications).toMatchObject([
    { title: 'Followed', headline: english('notify_ended_well') },
  ]);
});

describe('a server that cannot be watched', () => {
  test.each([
    ['a lost login', answer(401, {}), 'trouble_signed_out'],
    ['an outage', refuse, 'trouble_unreachable'],
  ])('%s of a busy server marks the toolbar, and notifies once', async (_, fault, reason) => {
    const { app, open, browser, network } = useWorld();
    for (const title of ['One', 'Two', 'Three']) app.run(title, ask('Deploy?'));
    const tab = open();
    await pass(minute);
    tab.close();
    expect((await browser.toolbar()).badge).toBe('3');
    browser.notifications.length = 0;

    network.fault = fault;
    await pass(5 * minute);
    browser.endWorker();
    await pass(5 * minute);
    expect(await browser.toolbar()).toEqual({
      badge: '!',
      title: expect.stringContaining('30141'),
    });
    network.fault = undefined;
    await pass(minute);

    expect(browser.notifications).toMatchObject([
      {
        headline: english('notify_not_watching'),
        message: expect.stringContaining(english(reason)),
      },
    ]);
    expect((await browser.toolbar()).badge).toBe('3');
    const shown = await browser.shownNotifications();
    expect(shown.map(({ message }) => message).join()).not.toContain(
      english('notify_not_watching'),
    );
  });

  test('is reported too if it is down when the browser starts', async () => {
    const { watch, browser, app, openPopup } = useWorld();
    await watch('Overnight', prints);
    await browser.quit();
    app.kill();
    browser.launch();
    await pass(2 * minute);
    expect(browser.notifications).toMatchObject([{ headline: english('notify_not_watching') }]);
    expect((await browser.toolbar()).badge).toBe('!');

    const popup = openPopup();
    await until(() => popup.servers.length === 1);
    await popup.send('dismissOutage', { server: popup.servers[0].key });
    await pass(5 * second);
    expect([(await browser.toolbar()).badge, popup.servers]).toEqual(['', []]);
  });

  test('is not reported if it was idle', async () => {
    const { watch, browser, app } = useWorld();
    const { tab } = await watch('Brief', say(second));
    await until(() => tab.state === 'idle');
    app.kill();
    await pass(10 * minute);
    expect([tab.state, browser.notifications]).toEqual(['offline', []]);
    expect((await browser.toolbar()).badge).toBe('');
  });

  test('gives no notification if it is back in ten seconds', async () => {
    const { watch, browser, network } = useWorld();
    const { tab } = await watch('Busy', prints);
    network.fault = refuse;
    await pass(10 * second);
    network.fault = undefined;
    await pass(minute);
    expect([tab.states, browser.notifications]).toEqual([['working', 'offline', 'working'], []]);
    expect((await browser.toolbar()).badge).toBe('');
  });
});
