import { expect, test, vi } from 'vitest';
import * as backend from '@/lib/backends/open-webui/background';
import { diagnose } from '@/lib/model/diagnose';
import { replay } from './support/recorded.ts';

const source = `class Tools:
    async def sync_inventory(self, warehouse: str): ...
    async def shell(self, command: str, __event_call__=None): ...`;

async function start() {
  const link = await replay('open-webui', backend);
  const specs = [{ name: 'sync_inventory' }, { name: 'shell' }];
  Object.assign(link.responses, {
    '/api/config': { features: { enable_tool_permissions: false } },
    '/api/v1/tools/list': [{ id: 'faults', specs }],
    '/api/v1/tools/id/faults': { content: source },
    '/api/v1/functions/': [],
    '/api/chat/completions': {},
  });
  return link;
}

const polled = async ({ connection, ids }, title) =>
  (await connection.poll([ids[title]], [])).find(({ id }) => id === ids[title]).actors[0];

/** A tab that has sent that chat's last prompt, and shown the chat ever since. */
function promptFromTab(link, title, choices = {}) {
  const facts = { connectedAt: Date.now() - 9000, leftAt: Date.now() - 9000, queuedIn: [] };
  const tab = { tabId: 7, sessionId: link.ids[title], facts };
  link.tabs.push(tab);
  link.connection.stopRequests.prompted({
    tabId: 7,
    url: new URL('http://localhost/api/chat/completions'),
    json: { id: replyOf(link, title).id, session_id: 'socket', ...choices },
    finished: Promise.resolve(),
  });
  vi.advanceTimersByTime(1000);
  return tab;
}

/** The tool of "Hangs" may open a dialog, as far as this user can tell. */
async function startUnreadable() {
  const link = await start();
  link.responses['/api/v1/tools/id/faults'] = {};
  return link;
}

function replyOf({ responses, ids }, title) {
  const { history } = responses[`/api/v1/chats/${ids[title]}`].chat;
  return history.messages[history.currentId];
}

test.each([
  ['Answered', { phase: 'idle', earlyEnd: undefined }],
  ['Hangs', { phase: 'running', calls: [{ tool: 'sync_inventory', args: 'warehouse: north' }] }],
  ['Asks', { question: { text: 'Which warehouse?' } }],
  ['Wants approval', { question: { text: { args: ['shell', 'command: rm -r build'] } } }],
  ['Refused', { earlyEnd: { kind: 'refused', message: 'Your credit balance is too low' } }],
  ['Empty', { earlyEnd: { kind: 'empty' } }],
  ['Loops', { loop: { kind: 'calls', rounds: 4, sample: 'shell: true' } }],
])('%s', async (title, actor) => {
  const read = await (await start()).actor(title);
  expect({ earlyEnd: undefined, ...read }).toMatchObject(actor);
});

test('a poll finds what runs and what asks, and reads an idle chat once', async () => {
  const { connection, ids, sent } = await start();
  const titles = (await connection.poll([ids.Answered], [])).map(({ title }) => title);
  expect(titles.sort()).toEqual(['Answered', 'Asks', 'Hangs', 'Loops', 'Wants approval']);
  await connection.poll([ids.Answered], []);
  expect(sent.filter(({ path }) => path.includes(ids.Answered))).toHaveLength(1);
});

test('an empty end with no count of tokens may have been a stop', async () => {
  const link = await start();
  replyOf(link, 'Empty').usage = undefined;
  expect((await link.actor('Empty')).earlyEnd.kind).toBe('unknown');
});

test('an unfinished reply with no task is an orphan, unless it has only just begun', async () => {
  const link = await start();
  link.responses[`/api/tasks/chat/${link.ids.Hangs}`].task_ids = [];
  expect((await link.actor('Hangs')).phase).toBe('interrupted');
  replyOf(link, 'Hangs').timestamp = Date.now() / 1000;
  expect((await link.actor('Hangs')).phase).toBe('running');
});

test('a task that its stop has only unlisted is still running, and gets no second stop', async () => {
  const link = await start();
  const sessionId = link.ids.Hangs;
  await link.actor('Hangs');
  const url = new URL(`http://localhost/api/tasks/chat/${sessionId}/stop`);
  link.connection.stopRequests.match({ method: 'POST', url });
  link.responses[`/api/tasks/chat/${sessionId}`].task_ids = [];
  replyOf(link, 'Hangs').output = [];
  expect((await link.actor('Hangs')).calls).toMatchObject([{ tool: 'sync_inventory' }]);

  await link.reconnect();
  const actor = await link.actor('Hangs');
  expect(actor.phase).toBe('running');
  for (const step of link.connection.plans.stop({
    request: { sessionId },
    session: { id: sessionId },
    actor,
  }).steps) {
    await step.run();
  }
  expect(link.sent.filter(({ method }) => method === 'POST')).toEqual([]);
});

test('a 401 is a sign-out only if the list gets one too', async () => {
  const link = await start();
  const refusal = () => Response.json({}, { status: 401 });
  link.fault = (path) => (path.includes('list') ? undefined : refusal());
  expect((await link.actor('Hangs')).phase).toBe('idle');
  link.fault = refusal;
  await expect(link.actor('Hangs')).rejects.toMatchObject({ failure: { cause: 'signed-out' } });
});

test.each([
  ['the model is writing', [{ status: 'in_progress' }], []],
  ['the user approved', [{ status: 'in_progress', approved: true }, { status: 'queued' }], ['a']],
  ['follows an approved one', [{}, { status: 'in_progress' }, 'result of a'], ['b']],
  ['may be any of a batch', [{}, {}], ['a / b']],
])('the call that %s', async (_name, items, tools) => {
  const link = await start();
  replyOf(link, 'Hangs').output = items.map((item, at) =>
    typeof item === 'string'
      ? { type: 'function_call_output', call_id: 'a' }
      : { type: 'function_call', status: 'completed', call_id: 'ab'[at], name: 'ab'[at], ...item },
  );
  expect((await link.actor('Hangs')).calls.map(({ tool }) => tool)).toEqual(tools);
});

test('a batch gets as long as the most patient of its tools', async () => {
  const link = await start();
  const { output } = replyOf(link, 'Hangs');
  output.push({ ...output.at(-1), call_id: 'next', name: 'research' });
  const actor = await polled(link, 'Hangs');
  const progressAt = Date.now();
  const thresholdsFor = (tool) => ({ slowMs: 1, stuckMs: tool === 'research' ? 900 : 300 });
  const stateAfter = (ms, now = progressAt + ms) =>
    diagnose(actor, {
      now,
      seenAt: now,
      inspectedAt: now,
      clock: { progressAt },
      blind: [],
      thresholdsFor,
    }).state;
  expect([stateAfter(600), stateAfter(900)]).toEqual(['slow', 'stuck']);
});

test("with no page to look at, only a tool whose code can't ask is known to hang", async () => {
  expect((await polled(await start(), 'Hangs')).doubt).toBeUndefined();
  expect((await polled(await startUnreadable(), 'Hangs')).doubt).toBeDefined();
  const link = await start();
  replyOf(link, 'Hangs').output.at(-1).name = 'shell';
  expect((await polled(link, 'Hangs')).doubt).toBeDefined();
});

test('a silent model is in doubt only where a filter or a pipe may be asking', async () => {
  expect((await polled(await start(), 'Loops')).doubt).toBeUndefined();
  const link = await start();
  link.responses['/api/v1/functions/'] = [{ id: 'guard', type: 'filter', is_active: true }];
  link.responses['/api/v1/functions/id/guard'] = { content: 'await __event_call__(question)' };
  expect((await polled(link, 'Loops')).doubt).toBeDefined();
});

test.each([
  ['has shown the chat all along', () => {}, false],
  ['shows another chat', (tab) => (tab.sessionId = 'other'), true],
  ['has been to another chat', (tab) => (tab.facts.leftAt = Date.now()), true],
  ['has a new socket', (tab) => (tab.facts.connectedAt = Date.now()), true],
  ['is another than sent the prompt', (tab) => (tab.tabId = 8), true],
])('no dialog in a tab that %s', async (_name, change, isInDoubt) => {
  const link = await startUnreadable();
  change(promptFromTab(link, 'Hangs'));
  expect('doubt' in (await polled(link, 'Hangs'))).toBe(isInDoubt);
});

test('an open dialog is a question, unless the tool has no way to ask one', async () => {
  const dialog = { text: 'Delete?', mayBeApps: true };
  const [asks, cannot] = [await startUnreadable(), await start()];
  for (const link of [asks, cannot]) promptFromTab(link, 'Hangs').facts.dialog = dialog;
  expect((await polled(asks, 'Hangs')).question).toEqual({ text: 'Delete?' });
  expect((await polled(cannot, 'Hangs')).question).toBeUndefined();
});

test("a stop says that it sends the queue, and that it ends other models' replies", async () => {
  const link = await start();
  const { facts } = promptFromTab(link, 'Hangs');
  expect((await link.actor('Hangs')).stopWarning).toBeUndefined();
  facts.queuedIn = [link.ids.Hangs];
  expect((await link.actor('Hangs')).stopWarning).toEqual({
    text: { key: 'webui_sends_queue', args: [] },
  });
  const { messages } = link.responses[`/api/v1/chats/${link.ids.Hangs}`].chat.history;
  messages.second = replyOf(link, 'Hangs');
  expect((await link.actor('Hangs')).stopWarning.isLoss).toBe(true);
});

test("Continue has all of the page's choices and none of its text, even in a new worker", async () => {
  const link = await start();
  const choices = {
    session_id: 'socket',
    stream: true,
    tool_ids: ['faults'],
    tool_servers: [{ url: 'http://localhost:9' }],
    model_item: { direct: true },
    params: { tool_approval_mode: 'full' },
  };
  promptFromTab(link, 'Empty', { ...choices, user_message: { content: 'secret' } });
  await link.reconnect();
  expect((await link.actor('Empty')).cannotContinue).toBeUndefined();
  await link.connection.prompt({ sessionId: link.ids.Empty, text: 'Go on' });
  const { json } = link.sent.findLast(({ path }) => path.endsWith('completions'));
  expect(json).toMatchObject({ ...choices, model: 'scripted', user_message: { content: 'Go on' } });
});

test.each([
  ['tools', () => {}],
  ['socket', (link) => (promptFromTab(link, 'Empty').facts.connectedAt = Date.now())],
  ['socket', (link) => promptFromTab(link, 'Empty') && link.tabs.pop()],
  ['queue', (link) => promptFromTab(link, 'Empty').facts.queuedIn.push(link.ids.Empty)],
])('Continue is neither offered nor sent, for its %s', async (why, arrange) => {
  const link = await start();
  arrange(link);
  const text = { key: `webui_no_continue_${why}` };
  expect((await polled(link, 'Empty')).cannotContinue).toMatchObject(text);
  const sending = link.connection.prompt({ sessionId: link.ids.Empty, text: 'Go on' });
  await expect(sending).rejects.toMatchObject({ failure: { cause: 'refused', text } });
  expect(link.sent.filter(({ method }) => method === 'POST')).toEqual([]);
});

test('a chat that runs is found behind 60 newer ones', async () => {
  const { responses, connection } = await start();
  const path = '/api/v1/chats/list?page=1&include_pinned=true&include_folders=true';
  responses[path.replace('page=1&', '')] = responses[path];
  responses[path] = Array.from({ length: 60 }, (_, id) => ({
    id: `${id}`,
    updated_at: 0,
    active: false,
  }));
  const titles = (await connection.poll([], [])).map(({ title }) => title);
  expect(titles.sort()).toEqual(['Hangs', 'Loops']);
});

test('a release with no live replies gets one line and no verdict, unless that is a sign-out', async () => {
  const link = await start();
  link.responses['/api/config'] = { features: {}, ui: {} };
  const failure = () => link.connection.poll([link.ids.Hangs], []).catch((error) => error.failure);
  expect((await failure()).text.key).toBe('webui_too_old');
  link.fault = (path) => (path.includes('list') ? Response.json({}, { status: 401 }) : undefined);
  expect((await failure()).cause).toBe('signed-out');
});
