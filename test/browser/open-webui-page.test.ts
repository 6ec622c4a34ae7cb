import { expect, onTestFinished, test } from 'vitest';
import { answers, says, shows, useChat } from '../rig/setbacks.ts';
import { until } from '../rig/until.ts';

const { app, browser, chat, begin, run } = useChat('open-webui');
const eager = { slowS: 1, stuckS: 2, autoStopS: 1 };
const asks = (dialog, more) => ({ calls: [['delete_orders', { dialog, ...more }]] });
const confirm = (tab) => tab.click('.modal [role="dialog"] button:last-child');
const row = (id) => `[data-sidebar-chat-id="${id}"] a`;
const output = async (id) => JSON.stringify((await app.reply(id)).output);

/** Under load, a click on the sidebar's row doesn't always open the chat. */
const show = (tab, id) =>
  until(`the page shows chat ${id}`, async () => {
    if (tab.page.url().endsWith(id)) return true;
    await tab.click(row(id));
  });

/** Outlasts `eager`: a hang that began later is auto-stopped meanwhile. */
async function outlastAutoStop() {
  const id = await app.run('Later', { calls: [chat.hungCall] });
  await until('the later hang is stopped', async () => !(await app.isRunning(id)));
}

test("a tool's dialog needs you, and its hang after the answer is auto-stopped", async () => {
  const { id, tab } = await begin(eager, 'Delete', asks('confirmation', { then_hangs: true }));
  await tab.reaches('needs-you');
  await outlastAutoStop();
  expect([await tab.state(), await app.isRunning(id)]).toEqual(['needs-you', true]);
  await confirm(tab);
  await says(tab, 'Unstick stopped it by itself');
});

test('a dialog that came while another chat was shown is a doubt, and is left alone', async () => {
  const other = await app.run('Other');
  const site = { ...eager, slowS: 4, stuckS: 5 };
  const { id, tab } = await begin(site, 'Delete', { thinkMs: 2500, ...asks('input') });
  await show(tab, other);
  await until('it asks', () => app.isInCall(id));
  await show(tab, id);
  await says(tab, /Hung or asking.*Force stop/s);
  await outlastAutoStop();
  expect([await tab.state(), await app.isRunning(id)]).toEqual(['slow', true]);
  await tab.page.reload();
  await tab.reaches('needs-you');
});

test('an approved call that hangs is named, and a batch names all of its calls', async () => {
  const approval = { params: { tool_approval_mode: 'ask' } };
  const id = await app.runWith(approval, 'Sync', { calls: [chat.hungCall, chat.shell('true')] });
  const call = await until('it asks', async () =>
    (await app.reply(id)).output?.find(({ status }) => status === 'pending'),
  );
  const resolve = `/v1/chats/${id}/messages/${(await app.reply(id)).id}/resolve`;
  await app.api(resolve, { call_id: call.call_id, action: 'approve' });
  const batch = await app.run('Both', { calls: [chat.shell('true'), chat.hungCall] });
  const tab = await chat.open(browser, app, id);
  await says(tab, /Working\W+sync_inventory · running/);
  await tab.click(row(batch));
  await says(tab, 'shell / sync_inventory');
});

test('Force stop says first that it sends the queued prompt', async () => {
  const { tab } = await begin({ slowS: 1, stuckS: 2 }, 'Sync', { calls: [chat.hungCall] });
  await shows(tab, 'stuck', 'quiet');
  expect(await tab.text()).not.toContain('queued');
  await chat.send(tab, 'Are you back?');
  await says(tab, 'sends your queued prompt');
  await tab.press('Force stop');
  await answers(tab, 'Are you back?');
});

test("Continue keeps the page's tools and its socket, and is withdrawn when that is gone", async () => {
  const { id, tab } = await begin({}, 'Work', run('true'), { text: '' });
  app.model.script('Your last reply was empty', asks('confirmation'), { text: '' });
  const sockets = await tab.page.evaluateHandle(() => {
    const [seen, { send }] = [new Set(), WebSocket.prototype];
    WebSocket.prototype.send = function (data) {
      seen.add(this);
      send.call(this, data);
    };
    return seen;
  });
  await tab.press('Continue');
  await tab.reaches('needs-you');
  await confirm(tab);
  await until('Continue is offered again', () => tab.button('Continue'));
  expect(await output(id)).toContain('the user said True');
  await until('the socket is found', () => sockets.evaluate(({ size }) => size > 0));
  await sockets.evaluate(([socket]) => socket.close());
  await says(tab, /Continue is not offered.*disconnected/s);
  expect(await tab.button('Continue')).toBeUndefined();
});

test("a temporary chat says that it isn't watched", async () => {
  const tab = await chat.open(browser, app, await app.run('Hello'));
  await tab.go(`${app.origin}/?temporary-chat=true`);
  await tab.page.waitForSelector('#message-input-container.border-dashed #chat-input');
  app.model.script('Sync', { calls: [chat.hungCall] });
  await chat.send(tab, 'Sync');
  await says(tab, "can't watch a temporary chat");
  await tab.click(chat.stopButton);
  await expect.poll(() => tab.text()).not.toContain('temporary');
});

test("the next user sees none of the first one's titles", async () => {
  const { tab } = await begin({}, 'Work', run('true'), { text: '' });
  await tab.reaches('failed');
  const pages = [await browser.openPage('popup'), await browser.openPage('options')];
  const showTitle = () => Promise.all(pages.map(async (it) => (await it.text()).includes('Hello')));
  await expect.poll(showTitle).toEqual([true, true]);

  async function signIn(token) {
    await browser.driver.setCookie(chat.cookie(token));
    await tab.page.evaluate((it) => localStorage.setItem('token', it), token);
    await tab.go(app.origin);
  }
  onTestFinished(() => browser.driver.setCookie(chat.cookie(app.token)));
  await signIn(await app.addUser('Bob'));
  await expect.poll(showTitle).toEqual([false, false]);
  await signIn(app.token);
  await expect.poll(async () => (await showTitle())[1]).toBe(true);
});
