import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../rig/loopback.ts';
import { answers, impatient, says, shows, useChat } from '../rig/setbacks.ts';
import { until } from '../rig/until.ts';

const { app, browser, chat, begin, run } = useChat('open-webui');
const hang = { calls: [chat.hungCall] };

test('a hung tool is named and badged, and Force stop keeps the draft', async () => {
  const { id, tab } = await begin(impatient(chat), 'Sync', hang);
  await shows(tab, 'stuck', 'quiet');
  await says(tab, 'sync_inventory');
  expect(await tab.badges()).toMatchObject([{ session: id, state: 'stuck' }]);
  await chat.type(tab, 'Are you back?');
  await tab.press('Force stop');
  await says(tab, 'Stopped');
  expect([await app.isRunning(id), await chat.draft(tab)]).toEqual([false, 'Are you back?']);
  await chat.send(tab, '');
  await answers(tab, 'Are you back?');
});

test('a hung MCP call is stopped', async () => {
  const results = {
    initialize: ({ protocolVersion }) => ({
      protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'stock', version: '1' },
    }),
    'tools/list': () => ({ tools: [{ name: 'query', inputSchema: { type: 'object' } }] }),
  };
  const mcp = await serve(async (request, response) => {
    const { id, method, params } = request.method === 'POST' ? await json(request) : {};
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    if (!results[method]) return;
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) }));
  });
  onTestFinished(mcp.close);
  const connection = { type: 'mcp', url: mcp.origin, path: '', auth_type: 'none', key: '' };
  await app.api('/v1/configs/tool_servers', {
    TOOL_SERVER_CONNECTIONS: [{ ...connection, config: { enable: true }, info: { id: 'stock' } }],
  });
  const tools = { tool_ids: ['server:mcp:stock'] };
  const id = await app.runWith(tools, 'Query', { calls: [['stock_query', {}]] });
  const tab = await chat.open(browser, app, id);
  await says(tab, 'stock_query');
  await tab.press('Force stop');
  await says(tab, 'Stopped');
  expect((await app.reply(id)).done).toBe(true);
});

test('a long answer is healthy; a model that stalls is stuck', async () => {
  const long = { dripMs: 300, ms: 20_000, ...run('true') };
  const { tab } = await begin({ slowS: 7, stuckS: 9 }, 'Write', long, { stall: true });
  await tab.reaches('working');
  const states = await tab.recordStates();
  await until('it stalls', () => app.model.prompts.length === 3, { timeoutMs: 60_000 });
  expect(await states()).toEqual(['working']);
  await shows(tab, 'stuck', 'quiet');
});

test.for([
  ['button', (tab) => tab.click(chat.stopButton)],
  ['Escape', (tab) => chat.type(tab, '').then(() => tab.page.keyboard.press('Escape'))],
])("the app's own Stop by %s, between two turns, is no early end", async ([, stop]) => {
  const { tab } = await begin({}, 'Work', run('true'), { stall: true });
  await until('it stalls', () => app.model.prompts.length === 3);
  await tab.reaches('working');
  const states = await tab.recordStates();
  await stop(tab);
  await tab.reaches('idle');
  expect(await states()).toEqual(['working', 'idle']);
});

test('a question and an approval need you, even in a chat that no tab shows', async () => {
  const { id, tab } = await begin({}, 'Ask', { calls: [chat.question] });
  await tab.reaches('needs-you');
  await tab.openCard();
  await says(tab, 'Which warehouse?');
  const asks = { params: { tool_approval_mode: 'ask' } };
  const other = await app.runWith(asks, 'Clean up', run('rm -r build'));
  const popup = await browser.openPage('popup');
  const rows = [id, other].map((session) => ({ session, state: 'needs-you' }));
  await expect.poll(() => popup.rows()).toEqual(expect.arrayContaining(rows));
});

test('a swallowed cancellation is still running, and the page can be freed', async () => {
  onTestFinished(() => app.kill().then(app.start));
  const { id, tab } = await begin({}, 'Retry', { calls: [['keeps_retrying', { tries: 99 }]] });
  await says(tab, 'keeps_retrying');
  await tab.click(chat.stopButton);
  await shows(tab, 'stuck', 'stop-ignored');
  await tab.press('Force stop');
  await says(tab, /still running.*ignored the stop/s);
  await tab.press('Free the page');
  await says(tab, /page is free.*old task is still running/s);
  await chat.send(tab, 'Are you back?');
  await answers(tab, 'Are you back?');
  await tab.reaches('idle');
  expect(await app.isRunning(id)).toBe(true);
});

test('a server that froze inside a tool says which', async () => {
  const { tab } = await begin({}, 'Block', { thinkMs: 500, calls: [['blocks', { seconds: 30 }]] });
  await tab.reaches('offline');
  await says(tab, 'during a call of blocks');
  await tab.reaches('idle', { timeoutMs: 60_000 });
});

test('a reply that a crash left unfinished is repaired', async () => {
  const id = await app.run('Sync', hang);
  await app.kill();
  await app.start();
  const tab = await chat.open(browser, app, id);
  await tab.reaches('interrupted');
  await tab.press('Repair');
  await says(tab, 'Repaired');
  expect((await app.reply(id)).done).toBe(true);
});

test('a chat that was deleted is no sign-out, and a lost cookie is', async () => {
  const deleted = await app.run('Goes', hang);
  const { id, tab } = await begin({}, 'Sync', hang);
  const popup = await browser.openPage('popup');
  const rows = async () => {
    const all = await popup.rows();
    return [id, deleted].flatMap((it) => all.filter(({ session }) => session === it));
  };
  await expect.poll(rows).toEqual([id, deleted].map((session) => ({ session, state: 'working' })));
  await app.api(`/v1/chats/${deleted}`, undefined, 'DELETE');
  await expect.poll(rows).toEqual([{ session: id, state: 'working' }]);
  await browser.driver.deleteCookie(...(await browser.driver.cookies()));
  await tab.page.bringToFront();
  await says(tab, 'signed out');
});
