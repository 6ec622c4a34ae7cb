import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { canBeRead, reloadUntilExhausted } from '../rig/openhands/exhaust.ts';
import { startProxy } from '../rig/proxy.ts';
import { answers, impatient, says, shows, useChat } from '../rig/setbacks.ts';
import { until } from '../rig/until.ts';
import { appsNode } from '../setup/apps-node.js';

const { app, browser, chat, begin, run } = useChat('openhands');
const hang = { calls: [chat.hungCall] };

test('a hung command is named with its limit and badged, and Force stop keeps the draft', async () => {
  const { id, tab } = await begin(impatient(chat), 'Sync', hang);
  await shows(tab, 'stuck', 'quiet');
  await says(tab, /terminal · running for .*gives up in (59|1:00):/);
  expect(await tab.badges()).toMatchObject([{ session: id, state: 'stuck' }]);
  await chat.type(tab, 'Are you back?');
  await tab.press('Force stop');
  await says(tab, /Stopped.*sent Ctrl\+C/s);
  expect([await app.status(id), await chat.draft(tab)]).toEqual(['paused', 'Are you back?']);
  await chat.send(tab, '');
  await answers(tab, 'Are you back?');
});

test('with its threads used up it is in doubt, and Force stop frees the server', async () => {
  const { id, tab } = await begin({ autoStopS: 1 }, 'Sync', hang);
  await says(tab, 'terminal');
  await reloadUntilExhausted(app, tab);
  await shows(tab, 'slow', 'blocking');
  await says(tab, 'Hung, or server overloaded');
  expect([await tab.page.$(chat.stopButton), await tab.text()]).toEqual([
    null,
    expect.not.stringContaining('Auto-stop'),
  ]);
  await tab.press('Force stop');
  await says(tab, 'Stopped');
  expect([await canBeRead(app), await app.status(id)]).toEqual([true, 'paused']);
});

test("the app's own Stop, which works, raises no alarm", async () => {
  const { tab } = await begin({}, 'Sync', hang);
  await says(tab, 'terminal');
  const states = await tab.recordStates();
  await tab.click(chat.stopButton);
  await tab.reaches('idle');
  expect(await states()).toEqual(['working', 'idle']);
});

test('a long answer, then a call, is healthy; a model that stalls is stuck', async () => {
  const long = { dripMs: 300, ms: 20_000, ...run('sleep 2', {}) };
  const { tab } = await begin({ slowS: 5, stuckS: 8 }, 'Write', long, { stall: true });
  await tab.reaches('working');
  const states = await tab.recordStates();
  await until('it stalls', () => app.model.prompts.length === 3, { timeoutMs: 60_000 });
  expect(await states()).toEqual(['working']);
  await shows(tab, 'stuck', 'quiet');
});

test("a command whose output can't be seen becomes slow, and is never stopped unasked", async () => {
  const prints = ['terminal', { command: 'for n in $(seq 15); do echo $n; sleep 1; done' }];
  const { tab } = await begin({ slowS: 6, stuckS: 8, autoStopS: 1 }, 'Build', { calls: [prints] });
  await says(tab, /Slow.*running for \d+ s/s);
  const states = await tab.recordStates();
  await answers(tab, 'Build');
  expect(await states()).not.toContain('stuck');
});

test('a confirmation needs you, and Force stop rejects it', async () => {
  const settings = { confirmation_policy: { kind: 'AlwaysConfirm' } };
  const id = await app.runWith(settings, 'Clean up', run('rm -r build'));
  const tab = await chat.open(browser, app, id);
  await tab.reaches('needs-you');
  await tab.openCard();
  await says(tab, 'asks you to confirm: rm -r build');
  await tab.press('Force stop');
  await says(tab, 'Stopped');
  expect((await app.events(id)).map(({ kind }) => kind)).toContain('UserRejectObservation');
});

test('its own verdict on a loop is an early end, and Continue says why', async () => {
  const { tab } = await begin({}, 'Look', { cycle: [run('ls')] });
  await shows(tab, 'failed', 'ended-early');
  await says(tab, 'going in circles');
  await tab.press('Continue');
  await answers(tab, 'You were stopped because you kept repeating');
});

test('a model that repeats itself is told from one that writes', async () => {
  const { tab } = await begin({}, 'Think', { dripMs: 20, ms: 3000 });
  const states = await tab.recordStates();
  await tab.reaches('working');
  await tab.reaches('idle');
  expect(await states()).not.toContain('slow');
  app.model.script('Cheer', { dripMs: 10, repeats: '🙂🚀✨ ' });
  await chat.send(tab, 'Cheer');
  await shows(tab, 'slow', 'repeating');
});

test('the stop that may freeze the server waits for a second click', async () => {
  const id = await app.runWith({ agent: { tool_concurrency_limit: 2 } }, 'Sync', hang);
  const tab = await chat.open(browser, app, id);
  await says(tab, 'terminal');
  await tab.press('Force stop');
  await says(tab, 'whole OpenHands server freezes');
  expect(await app.status(id)).toBe('running');
  await tab.press('Stop anyway');
  await says(tab, 'Stopped');
});

test('a prompt sent during the hang is told of, and is not lost', async () => {
  const { id, tab } = await begin({}, 'Sync', hang);
  await says(tab, 'terminal');
  await chat.send(tab, 'Try again');
  await says(tab, 'Your last prompt is waiting for this call');
  await tab.press('Force stop');
  await says(tab, /Stopped.*Your last prompt was not answered/s);
  await expect.poll(async () => JSON.stringify(await app.events(id))).toContain('Try again');
});

test("a conversation on another of the page's servers says that it is not watched", async () => {
  const proxy = await startProxy(app.origin);
  onTestFinished(proxy.close);
  const tab = await chat.open(browser, app, await app.run('Hello'));
  await answers(tab, 'Hello');
  expect(await tab.text()).not.toContain('another server');
  await tab.page.evaluate((host) => {
    const [own] = JSON.parse(localStorage['openhands-backends']);
    localStorage['openhands-backends'] = JSON.stringify([own, { ...own, id: 'far', host }]);
    sessionStorage['openhands-active-backend'] = JSON.stringify({ backendId: 'far' });
  }, proxy.origin);
  await tab.go(tab.page.url().split('?')[0]);
  await says(tab, 'runs on another server');
});

// These leave work behind on the server.
const restartAfter = () => onTestFinished(() => app.kill().then(app.start));

test('a subagent is not called stuck, and the receipt says that it goes on', async () => {
  restartAfter();
  app.model.script('Count the stock', hang);
  const task = ['task', { prompt: 'Count the stock', subagent_type: 'general-purpose' }];
  const agent = { tools: [{ name: 'terminal' }, { name: 'task_tool_set' }] };
  const id = await app.runWith({ agent }, 'Delegate', { calls: [task] });
  await until('it works', () => app.model.prompts.some((it) => it.includes('Count the stock')));
  const tab = await chat.open(browser, app, id);
  await tab.reaches('working');
  await tab.openCard();
  await says(tab, "doesn't show what a subagent does");
  await tab.press('Force stop');
  await says(tab, /Stopped.*subagent goes on/s);
});

test('an MCP call has its limit, and the receipt says that its server was not told', async () => {
  restartAfter();
  const server = fileURLToPath(new URL('../rig/opencode/mcp-server.ts', import.meta.url));
  const stock = { command: appsNode(), args: ['--experimental-strip-types', server] };
  const agent = { mcp_config: { mcpServers: { stock } } };
  const id = await app.runWith({ agent }, 'Query', { calls: [['query', {}]] });
  const tab = await chat.open(browser, app, id);
  await tab.openCard();
  await says(tab, /query.*gives up in 4:/s);
  await tab.press('Force stop');
  await says(tab, /Stopped.*MCP server was not told/s);
});
