import { expect, test } from 'vitest';
import * as backend from '@/lib/backends/open-webui/background';
import { replay } from './support/recorded.ts';

const start = () => replay('open-webui', backend);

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
  expect(await (await start()).actor(title)).toMatchObject(actor);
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

test('a task that its stop has only unlisted is still running', async () => {
  const link = await start();
  await link.actor('Hangs');
  const url = new URL(`http://localhost/api/tasks/chat/${link.ids.Hangs}/stop`);
  link.connection.stopRequests.match({ method: 'POST', url });
  link.responses[`/api/tasks/chat/${link.ids.Hangs}`].task_ids = [];
  expect((await link.actor('Hangs')).phase).toBe('running');
});

test('a 401 is a sign-out only if the list gets one too', async () => {
  const link = await start();
  const refusal = () => Response.json({}, { status: 401 });
  link.fault = (path) => (path.includes('list') ? undefined : refusal());
  expect((await link.actor('Hangs')).phase).toBe('idle');
  link.fault = refusal;
  await expect(link.actor('Hangs')).rejects.toMatchObject({ failure: { cause: 'signed-out' } });
});

test("Continue has the page's choices, even in a new worker; without them every tool asks", async () => {
  const link = await start();
  link.responses['/api/chat/completions'] = {};
  const send = async () => {
    await link.connection.prompt({ sessionId: link.ids.Empty, text: 'Go on' });
    return link.sent.findLast(({ path }) => path.endsWith('completions')).json;
  };
  expect(await send()).toMatchObject({ model: 'scripted', params: { tool_approval_mode: 'ask' } });

  const json = { id: replyOf(link, 'Empty').id, tool_ids: ['faults'], user_message: 'secret' };
  const url = new URL('http://localhost/api/chat/completions');
  link.connection.stopRequests.prompted({ url, json, finished: Promise.resolve() });
  await link.reconnect();
  expect(await send()).toMatchObject({ tool_ids: ['faults'], user_message: { content: 'Go on' } });
});
