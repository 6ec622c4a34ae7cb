import * as v from 'valibot';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { autoAcceptMs } from '@/lib/backends/kit/opencode/schema';
import { Message } from '@/lib/backends/opencode/background/schema';
import { sessionOf } from '@/lib/backends/opencode/background/snapshot/session';
import { Cache } from '@/lib/backends/opencode/background/watch/cache';
import { RunIds } from '@/lib/backends/opencode/background/watch/run-ids';
import { windDownMs } from '@/lib/backends/opencode/background/watch/tracker';

afterEach(() => vi.useRealTimers());

const directory = '/shop';
const http = { origin: 'http://localhost:4096', localTime: (time) => time - 500 };

const call = (tool, state) => ({
  id: `prt_${tool}`,
  callID: `call_${tool}`,
  sessionID: 'ses_1',
  messageID: 'msg_2',
  type: 'tool',
  tool,
  state: { status: 'running', input: {}, time: { start: 2000 }, ...state },
});

const permission = (id, tool) => ({
  id,
  sessionID: 'ses_1',
  permission: 'bash',
  patterns: [id],
  tool,
});

const reply = { id: 'msg_2', role: 'assistant', parentID: 'msg_1', time: { created: 1000 } };

function actorWith({
  parts = [],
  messages = [{ info: reply, parts }],
  status = { type: 'busy' },
  requests = [],
  mcp,
  observations,
  now = Date.now(),
  coverage = { observedAt() {} },
  host = { saveState() {} },
}) {
  vi.setSystemTime(now);
  const cache = new Cache({ http }, new RunIds(host));
  const info = { id: 'ses_1', title: 'Shop', directory };
  const session = Object.assign(cache.sessions.of(info.id), { info }, observations);
  session.transcript.messages = messages;
  session.directory.mcpTools = mcp;
  cache.setStatus(info.id, status, directory);
  for (const request of requests) cache.userRequests.set(request.id, { ...request, directory });
  session.readTurns();
  return sessionOf(session, coverage).actors[0];
}

const prompt = (id, created, part = { type: 'text', text: 'Go' }) => ({
  info: { id, role: 'user', time: { created } },
  parts: [part],
});
const answer = (id, parentID, created, completed, more) => ({
  info: { id, role: 'assistant', parentID, time: { created, completed }, ...more },
  parts: [],
});

test("the server's times are put on the browser's clock", () => {
  expect(actorWith({ parts: [call('sync')] })).toMatchObject({
    calls: [{ startedAt: 1500 }],
    progress: { at: 1500 },
  });
  const status = { type: 'retry', message: 'Quota', next: 9000 };
  expect(actorWith({ status }).wait.until).toBe(8500);
});

test('a call that is open just after the end of a run is interrupted only once its grace is over', () => {
  const ended = {
    parts: [call('sync')],
    status: { type: 'idle' },
    observations: { endedAt: 5000 },
  };
  expect(actorWith({ ...ended, now: 5000 + windDownMs - 1 }).phase).toBe('running');
  expect(actorWith({ ...ended, now: 5000 + windDownMs }).phase).toBe('interrupted');
});

test('a message that a restart left unfinished, with no open call, is idle', () => {
  const parts = [call('sync', { status: 'error' })];
  expect(actorWith({ parts, status: { type: 'idle' } }).phase).toBe('idle');
});

test("a call whose arguments are being written is the model's work, which can't be seen", () => {
  const actor = actorWith({ parts: [call('write', { status: 'pending', time: undefined })] });
  expect(actor).toMatchObject({ calls: [], work: { args: ['write'] } });
  expect([actor.isOutputUnseen, actor.thresholds]).toEqual([true, { slowMs: 5 * 60_000 }]);
  expect(actorWith({}).isOutputUnseen).toBeUndefined();
});

test.each([
  [['a', 'b', 'c'], undefined],
  [['a', 'a', 'a'], 3],
])('the screenshots %j, all with the same words, make a loop of %s rounds', (images, rounds) => {
  const tail = images.map((url, at) => {
    const state = { status: 'completed', output: 'Taken', attachments: [{ url }] };
    return v.parse(Message, {
      info: {
        id: `${at}`,
        role: 'assistant',
        parentID: 'msg_1',
        time: { created: 1, completed: 2 },
      },
      parts: [{ ...call('screenshot', state), id: `prt_${at}` }],
    });
  });
  expect(actorWith({ messages: tail }).loop?.rounds).toBe(rounds);
});

describe('with no stream', () => {
  const coverage = { isBlind: true, observedAt: () => 0 };
  const progressOf = (tool, metadata) =>
    actorWith({ parts: [call(tool, { metadata })], observations: { progressAt: 100 }, coverage })
      .progress;

  test.each([
    ['bash', (step) => ({ output: `${step}\n${'ok\n'.repeat(100)}` })],
    ['sync', (step) => ({ rows: step })],
  ])(
    "%s shows progress by a change, and isn't dated by what the stream last told",
    (tool, metadata) => {
      const [before, after] = [progressOf(tool, metadata(1)), progressOf(tool, metadata(2))];
      expect(after.mark).not.toBe(before.mark);
      expect([after.at, after.observedAt]).toEqual([undefined, undefined]);
    },
  );

  test('a call that has told nothing is quiet since it began', () => {
    expect(progressOf('bash', { output: '' })).toMatchObject({ at: 1500, observedAt: undefined });
  });
});

test.each([
  ['a retry that names no time', { status: { type: 'retry' } }],
  ['a subagent that names no session', { parts: [call('task')] }],
])('the silence of %s is not counted', (_, scene) => {
  expect(actorWith(scene).progress.observedAt).toBe(0);
});

test('a prompt sent while an abort winds down begins a run', () => {
  const messages = [answer('msg_2', 'msg_1', 1000, 2000, { error: {} }), prompt('msg_3', 1900)];
  expect(actorWith({ messages, observations: { previousMessageId: 'msg_2' } }).runId).toBe('msg_3');
  expect(actorWith({ messages, status: { type: 'idle' } }).runId).toBe('msg_1');
});

test('a run keeps its id through a compaction, also in a worker that sees only what came after', () => {
  const host = { saveState: (savedState) => Object.assign(host, { savedState }) };
  const messages = [
    answer('msg_2', 'msg_1', 1000, 2000),
    prompt('msg_3', 2010, { type: 'compaction', text: '…', auto: true }),
    answer('msg_4', 'msg_3', 2020, 3000, { summary: true }),
    prompt('msg_5', 3010),
    answer('msg_6', 'msg_5', 3020),
  ];
  expect(actorWith({ messages, host }).runId).toBe('msg_1');
  expect(actorWith({ messages: messages.slice(-1), host }).runId).toBe('msg_1');
});

test('at rest, a prompt whose run has yet to begin leaves the run unknown', () => {
  const messages = [answer('msg_2', 'msg_1', 1000, 2000), prompt('msg_3', 2500)];
  expect(actorWith({ messages, status: { type: 'idle' } }).runId).toBeUndefined();
});

test('a subagent that names its own parent ends the tree', () => {
  const parts = [call('task', { metadata: { sessionId: 'ses_1' } })];
  expect(actorWith({ parts }).calls[0].child).toBeUndefined();
  expect(actorWith({ parts, status: { type: 'idle' } }).calls).toHaveLength(1);
});

describe('a listed request', () => {
  const live = permission('live', { messageID: 'msg_2', callID: 'call_bash' });
  const left = permission('left', { messageID: 'msg_0', callID: 'call_old' });
  const parts = [call('bash')];

  test('from an earlier run asks nothing, and is offered for clearing', () => {
    const { question, offers } = actorWith({ parts, requests: [left] });
    expect(question).toBeUndefined();
    expect(offers).toMatchObject([{ action: 'clear' }]);
  });

  test('is not cleared beside a live one, which would be rejected with it', () => {
    const { question, offers } = actorWith({ parts, requests: [left, live] });
    expect(question.text.args).toEqual(['bash', 'live']);
    expect(offers).toEqual([]);
  });

  test("is the user's only once the page has had time to accept it by itself", () => {
    const asked = { parts, requests: [live], observations: { askedAt: 5000 } };
    expect(actorWith({ ...asked, now: 5001 })).toMatchObject({ question: undefined, offers: [] });
    expect(actorWith({ ...asked, now: 5000 + autoAcceptMs }).question).toBeDefined();
  });

  test('that names no call waits for as long as the session runs', () => {
    const requests = [permission('loop')];
    expect(actorWith({ requests }).question).toBeDefined();
    expect(actorWith({ requests, status: { type: 'idle' } }).phase).toBe('interrupted');
  });
});

test.each([
  ['my_db_query', ['my.db'], [], 'my.db'],
  ['db_query', ['db', 'files'], [], 'db'],
  ['db_backup', ['db'], ['db_backup'], undefined],
  ['db_eu_query', ['db', 'db_eu'], [], undefined],
  ['dbx_query', ['db'], [], undefined],
])(
  '%s, with the MCP servers %j and other tools %j, reconnects %s',
  (tool, servers, others, name) => {
    const [{ skip }] = actorWith({ parts: [call(tool)], mcp: { servers, others } }).calls;
    expect(skip?.confirm.args[0]).toBe(name);
  },
);

test.each([
  ['while the assistant wrote joins its run', 1500, 2000, 'msg_1'],
  ['after it had finished begins a run', 2500, 2000, 'msg_3'],
  ['after a restart cut it short begins a run', 2500, undefined, 'msg_3'],
])('a prompt sent %s', (_, sentAt, completed, runId) => {
  const messages = [
    answer('msg_2', 'msg_1', 1000, completed),
    prompt('msg_3', sentAt),
    answer('msg_4', 'msg_3', 3000),
  ];
  expect(actorWith({ messages }).runId).toBe(runId);
});
