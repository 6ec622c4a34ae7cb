import { expect, onTestFinished, test, vi } from 'vitest';
import * as backend from '@/lib/backends/openhands/background';
import { advance } from '@/lib/model/clock';
import { diagnose } from '@/lib/model/diagnose';
import { mayPass } from '@/lib/model/refusal';
import { hour, minute } from '@/lib/model/time';
import { thresholdsOn } from '@/lib/storage/thresholds';
import { replay } from './support/recorded.ts';
import { settings } from './support/snapshots.ts';

async function start() {
  const sockets = [];
  vi.stubGlobal(
    'WebSocket',
    class extends EventTarget {
      constructor() {
        super();
        sockets.push(this);
      }
      close() {}
    },
  );
  onTestFinished(() => void vi.unstubAllGlobals());
  return Object.assign(await replay('openhands', backend), { sockets });
}

const tailOf = ({ responses, ids }, title) =>
  Object.entries(responses).find(([path]) => path.includes(`${ids[title]}/events`))[1];

test.each([
  ['Answered', { phase: 'idle', earlyEnd: undefined }],
  ['Hangs', { phase: 'running', calls: Array(2).fill({ tool: 'terminal', timeoutMs: 3_610_000 }) }],
  ['Asks', { question: { text: { args: ['rm -r build'] } } }],
  [
    'Refused',
    {
      earlyEnd: {
        kind: 'refused',
        refusal: { cause: 'account' },
        message: expect.stringContaining('credit'),
      },
    },
  ],
  ['Call as text', { earlyEnd: { kind: 'call-as-text' } }],
  ['Loops', { phase: 'idle', earlyEnd: { kind: 'looped' } }],
])('%s', async (title, actor) => {
  expect(await (await start()).actor(title)).toMatchObject(actor);
});

test("a call is dated truly, though the server's zone is not ours", async () => {
  const { calls } = await (await start()).actor('Hangs');
  expect(Date.now() - calls[0].startedAt).toBeGreaterThan(0);
  expect(Date.now() - calls[0].startedAt).toBeLessThan(120_000);
});

/** Adds events to a conversation, oldest first. */
function append(link, title, ...events) {
  const { items } = tailOf(link, title);
  const { timestamp } = items[0];
  for (const event of events) items.unshift({ id: `e${items.length}`, timestamp, ...event });
}
const infoOf = ({ responses, ids }, title) => responses[`/api/conversations/${ids[title]}`];
const status = (value) => ({
  kind: 'ConversationStateUpdateEvent',
  key: 'execution_status',
  value,
});
const prompt = { kind: 'MessageEvent', source: 'user' };
const resultOf = ({ tool_call_id }) => ({ kind: 'ObservationEvent', tool_call_id });
/** Of the two calls that hang. */
const results = (link) => tailOf(link, 'Hangs').items.slice(0, 2).map(resultOf);

test('in a conversation that is shown, a run that fails between two polls shows at the next', async () => {
  const link = await start();
  const ids = [link.ids.Answered];
  await link.connection.poll(ids, ids);
  vi.advanceTimersByTime(10_000);
  const error = { kind: 'ConversationErrorEvent', detail: 'No credit' };
  append(link, 'Answered', prompt, status('running'), status('error'), error);
  infoOf(link, 'Answered').execution_status = 'error';
  const { actors } = (await link.connection.poll(ids, ids)).find(({ id }) => id === ids[0]);
  expect(actors[0].earlyEnd).toMatchObject({ kind: 'refused', message: 'No credit' });
});

test('a shown conversation at rest costs one request a poll', async () => {
  const link = await start();
  const ids = [link.ids.Answered];
  await link.connection.poll(ids, ids);
  vi.advanceTimersByTime(10_000);
  link.sent.length = 0;
  await link.connection.poll(ids, ids);
  expect(link.sent.filter(({ path }) => path.includes(ids[0]))).toHaveLength(1);
});

const statsAfter = (steps) => ({
  usage_to_metrics: {
    default: {
      accumulated_cost: steps / 2,
      accumulated_token_usage: { prompt_tokens: 900 * steps, completion_tokens: 100 * steps },
    },
  },
});
const stats = (steps) => ({ ...status(statsAfter(steps)), key: 'stats' });
const step = (command, observation = { content: [{ text: command }] }) => [
  {
    ...{ kind: 'ActionEvent', tool_name: 'terminal', tool_call_id: command },
    tool_call: { arguments: JSON.stringify({ command }) },
  },
  { kind: 'ObservationEvent', tool_call_id: command, observation },
];

/** Has "Answered" run again, on a server that pages and filters its events. */
async function startSecondRun() {
  const link = await start();
  const { items } = tailOf(link, 'Answered');
  const info = infoOf(link, 'Answered');
  link.fault = (path) => {
    const query = new URLSearchParams(path.split('?')[1]);
    if (!path.includes(`${info.id}/events`)) return undefined;
    const from = Math.max(
      0,
      items.findIndex(({ id }) => id === query.get('page_id')),
    );
    const matches = items.slice(from).filter(({ key }) => key || !query.has('kind'));
    const limit = Number(query.get('limit') ?? 100);
    return Response.json({ items: matches.slice(0, limit), next_page_id: matches[limit]?.id });
  };
  let steps = 2;
  info.execution_status = 'running';
  append(link, 'Answered', stats(steps), prompt, { ...status('running'), id: 'second' });
  function work(count) {
    for (let made = 0; made < count; made++) {
      append(link, 'Answered', ...step(`cat ${String(steps)}.md`), stats(++steps));
    }
    info.stats = statsAfter(steps);
  }
  return Object.assign(link, { work });
}

function stateAfter(ms, actor, tools = {}) {
  const now = Date.now() + ms;
  const thresholdsFor = thresholdsOn({ ...settings, tools }, '');
  const clock = advance(undefined, actor, Date.now());
  return diagnose(actor, { now, seenAt: now, inspectedAt: now, blind: [], clock, thresholdsFor })
    .state;
}

test.each(['terminal', 'task', 'workflow'])(
  'a %s call with no limit becomes slow, and is stuck only by its own threshold',
  async (tool) => {
    const link = await start();
    tailOf(link, 'Prints').items[0].tool_name = tool;
    const actor = await link.actor('Prints');
    expect([
      stateAfter(0, actor),
      stateAfter(hour, actor),
      stateAfter(hour, actor, { [tool]: { stuckS: 600 } }),
    ]).toEqual(['working', 'slow', 'stuck']);
    expect(actor.notes?.length).toBe(tool === 'terminal' ? undefined : 1);
  },
);

test("a quick call's limit doesn't bind a call in its batch that has none", async () => {
  const link = await start();
  delete tailOf(link, 'Hangs').items[0].action.timeout;
  expect(stateAfter(hour, await link.actor('Hangs'))).toBe('slow');
});

test('a call runs from its approval, though the conversation still says that it waits', async () => {
  const link = await start();
  const poll = async () =>
    (await link.connection.poll([], [])).find(({ title }) => title === 'Asks');
  const { question } = (await poll()).actors[0];
  const asked = tailOf(link, 'Asks').items.find(({ kind }) => kind === 'ActionEvent');
  const timestamp = new Date(Date.parse(`${asked.timestamp}Z`) + 10 * minute).toISOString();
  append(link, 'Asks', { ...status('running'), timestamp });
  const [actor] = (await poll()).actors;
  const approvedAt = question.askedAt + 10 * minute;
  expect([actor.question, actor.calls[0].startedAt, actor.progress.at]).toEqual([
    undefined,
    approvedAt,
    approvedAt,
  ]);
});

test("an ACP agent's call is open until its second event", async () => {
  const link = await start();
  const acp = (id, status) => ({
    ...{ kind: 'ACPToolCallEvent', tool_call_id: id, status },
    ...{ tool_kind: 'execute', title: id },
  });
  append(
    link,
    'Hangs',
    ...results(link),
    acp('make', 'pending'),
    acp('ls', 'in_progress'),
    acp('ls', 'completed'),
  );
  expect((await link.actor('Hangs')).calls).toMatchObject([{ tool: 'execute', summary: 'make' }]);
});

test("a model that doesn't stream is never called quiet or stuck", async () => {
  const link = await start();
  infoOf(link, 'Hangs').agent.llm = { stream: false };
  append(link, 'Hangs', ...results(link));
  const actor = await link.actor('Hangs');
  expect(actor.isOutputUnseen).toBe(true);
  expect([stateAfter(minute, actor), stateAfter(hour, actor)]).toEqual(['working', 'slow']);
});

test.each([
  ['transient', true, 'The upstream hiccuped', true],
  ['rate_limit', true, 'You exceeded your current quota', false],
  ['config', false, 'The connection settings are wrong', false],
  ['unknown', false, 'Overloaded', true],
])('an error of the kind %s, retryable: %s, "%s"', async (kind, retryable, detail, passes) => {
  const link = await start();
  Object.assign(tailOf(link, 'Refused').items[0], { detail, classification: { kind, retryable } });
  expect(mayPass((await link.actor('Refused')).earlyEnd.refusal)).toBe(passes);
});

test('a run keeps its id at rest, and the next turn has another', async () => {
  const link = await start();
  const { runId } = await link.actor('Hangs');
  infoOf(link, 'Hangs').execution_status = 'paused';
  append(link, 'Hangs', prompt, status('paused'));
  expect(await link.actor('Hangs')).toMatchObject({ phase: 'idle', runId });
  append(link, 'Hangs', prompt, { ...status('running'), id: 'next' }, status('finished'));
  expect(await link.actor('Hangs')).toMatchObject({ phase: 'idle', runId: 'next' });
});

test.each([
  ['step by step', [1, 9, 10, 10], { steps: 30, isPartial: false }],
  ['with a gap', [1, 29], { isPartial: true }],
  ['long after it began', [30], { isPartial: true }],
])(
  "a run that is read %s has its own id and cost, not the conversation's",
  async (_, pace, more) => {
    const link = await startSecondRun();
    let actor;
    for (const count of pace) {
      link.work(count);
      actor = await link.actor('Answered');
    }
    expect(actor).toMatchObject({ runId: 'second', totals: { tokens: 30_000, cost: 15, ...more } });
  },
);

test('an approval begins no new run, wherever the tail is cut', async () => {
  const link = await startSecondRun();
  link.work(20);
  append(link, 'Answered', status('waiting_for_confirmation'), status('running'));
  for (let count = 0; count < 45; count++) {
    append(link, 'Answered', stats(22));
    if (count > 36) await link.reconnect();
    expect(await link.actor('Answered')).toMatchObject({ runId: 'second', totals: { cost: 10 } });
  }
});

test.each([
  [1, 2],
  [13, 2],
  [50, 3],
])('a reading after %i steps takes %i requests', async (steps, requests) => {
  const link = await startSecondRun();
  link.work(14);
  await link.actor('Answered');
  link.work(steps);
  link.sent.length = 0;
  await link.actor('Answered');
  expect(link.sent).toHaveLength(requests);
});

test('a prompt that a stop would leave unanswered is told of, until a step has followed it', async () => {
  const link = await start();
  const warning = async () => (await link.actor('Hangs')).stopWarning?.text.key;
  expect(await warning()).toBeUndefined();
  link.tabs.push({ sessionId: link.ids.Hangs, facts: { isSending: true } });
  expect(await warning()).toBe('openhands_prompt_queued');
  append(link, 'Hangs', ...results(link), prompt);
  expect(await warning()).toBe('openhands_prompt_waits');
  append(link, 'Hangs', ...step('ls'));
  expect(await warning()).toBeUndefined();
});

test('a poll finds what runs and what asks, and opens no socket during a call', async () => {
  const { connection, sockets } = await start();
  const titles = (await connection.poll([], [])).map(({ title }) => title);
  expect([titles.sort(), sockets]).toEqual([['Asks', 'Hangs', 'Prints'], []]);
});

test("a model's silence counts only once its socket has answered, and it gets no second", async () => {
  const link = await start();
  infoOf(link, 'Hangs').agent.llm = { stream: true };
  const tail = tailOf(link, 'Hangs');
  tail.items = tail.items.slice(tail.items.findIndex(({ kind }) => kind === 'ObservationEvent'));
  await link.actor('Hangs');
  expect((await link.actor('Hangs')).progress.observedAt).toBe(0);
  expect(link.sockets).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(9000);
  link.sockets[0].onmessage({ data: '{"kind": "StreamingDeltaEvent", "content": "a"}' });
  expect((await link.actor('Hangs')).progress).toEqual({ at: Date.now() });
});

const hang = (signal) => new Promise((_, reject) => signal.addEventListener('abort', reject));

async function pollThrough({ connection }, ids) {
  const polled = connection.poll(ids, ids).catch(({ failure }) => failure);
  await vi.advanceTimersByTimeAsync(12_000);
  return polled;
}

test('with its threads used up, a run in a call is in doubt, and one read is left waiting', async () => {
  const link = await start();
  const ids = [link.ids.Hangs, link.ids.Answered];
  await link.connection.poll(ids, ids);
  await link.reconnect();
  link.fault = (path, signal) => (path === '/health' ? Response.json({}) : hang(signal));
  const [hung, other] = await pollThrough(link, ids);
  expect(hung.actors[0]).toMatchObject({ isBlocking: true, doubt: {}, calls: { length: 2 } });
  expect(stateAfter(2 * hour, hung.actors[0])).toBe('slow');
  expect(other.failure.text.key).toBe('openhands_exhausted');

  link.sent.length = 0;
  await pollThrough(link, ids);
  await link.connection.inspect(ids[0]);
  expect(link.sent.map(({ path }) => path)).toEqual(['/health']);
});

test.each([
  ['is dead', (_, signal) => hang(signal)],
  ['was slow once', (path, signal) => (path.includes('events') ? hang(signal) : undefined)],
])('a server that %s blames no run', async (_, fault) => {
  const link = await start();
  link.responses['/health'] = {};
  await link.actor('Hangs');
  link.fault = fault;
  expect(await pollThrough(link, [link.ids.Hangs])).toEqual({ cause: 'no-answer' });
});
