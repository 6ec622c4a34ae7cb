import { expect, test } from 'vitest';
import { hour, minute, second } from '@/lib/model/time';
import {
  answers,
  ask,
  bash,
  costs,
  dies,
  hangs,
  refused,
  repeat,
  say,
  think,
} from './harness/agent.ts';
import { english } from './harness/browser.ts';
import { pass, useWorld } from './harness/world.ts';

const budget = 2;
const stepCost = 0.25;
const letters = (count) => 'x'.repeat(count);
const steps = (count) =>
  Array.from({ length: count }, (_, at) => bash(`make ${letters(at)}`, { ms: 20 * second }));
const finishes = [costs(0.01), ...steps(4), answers('All done.')];
const loops = repeat(9999, think(2 * second), bash('git status', { ms: 500, result: 'clean' }));
const afterWork = (...script) => [costs(0.01), ...steps(4), ...script];

/** A provider that refuses for a time, from its first request on. */
function provider(lastsMs, wording) {
  const limit = { refusals: 0 };
  const request = (run) => {
    limit.liftsAt ??= Date.now() + lastsMs;
    if (Date.now() >= limit.liftsAt) return undefined;
    limit.refusals++;
    return refused(wording(Math.ceil((limit.liftsAt - Date.now()) / second)))(run);
  };
  return Object.assign(limit, { first: afterWork(request), later: [request, ...finishes] });
}

test('ten hours of 20 sessions, with no tab open: what can finish does, and each real need is one push', async () => {
  const world = useWorld();
  const { app, browser } = world;
  app.hasCompanion = true;
  await world.setSettings({ budget: { costUsd: budget } });
  const pushes = await world.receivePushes();
  await world.lookAfter({ until: Date.now() + 10 * hour });
  const tab = world.open();
  await pass(5 * second);
  tab.close();

  const named = provider(
    50 * minute,
    (s) => `429: {"type":"usage_limit_reached","resets_in_seconds":${s}}`,
  );
  const unnamed = provider(20 * minute, () => '429 Too many requests');
  // By the minute at which it begins: its first run, what a Continue begins, and the push that it needs.
  const plan = {
    1: ['Healthy 1', finishes],
    2: ['Hangs 1', [hangs]],
    5: ['Loops 1', loops],
    10: ['Empty', afterWork(dies('stop'))],
    20: ['Runaway', [costs(stepCost), ...steps(99)], finishes, english('notify_over_budget')],
    // The browser is restarted during this limit.
    80: ['Limit 1', named.first, named.later],
    81: ['Limit 2', named.first, named.later],
    82: ['Limit 3', named.first, named.later],
    83: ['Limit 4', named.first, named.later],
    150: ['Hangs for ever', [hangs], [hangs], english('notify_gave_up')],
    // The computer sleeps during these.
    236: ['Long', [costs(0.01), ...steps(40), answers('All done.')]],
    239: ['Streams', [say(minute), think(10 * hour)]],
    420: [
      'No credit',
      afterWork(refused('402 No credit left')),
      finishes,
      english('notify_account'),
    ],
    440: ['Busy 1', unnamed.first, unnamed.later],
    441: ['Busy 2', unnamed.first, unnamed.later],
    500: ['Hangs 2', [hangs]],
    505: ['Loops 2', loops],
    550: ['Healthy 2', finishes],
    570: ['Ends asking', afterWork(answers('Shall I push?'))],
    580: ['Asks', afterWork(ask('Deploy?')), finishes, 'Allow asks_first?'],
  };
  const sessions = new Map();
  const eveningAt = Date.now();
  const now = () => Math.round((Date.now() - eveningAt) / minute);
  while (now() < 600) {
    const [title, first, later = finishes] = plan[now()] ?? [];
    if (title) {
      const script = (run) =>
        (async () => {
          for (const step of run.session.runs.length === 1 ? first : later) await step(run);
        })();
      const session = app.createSession();
      session.app = Object.create(app, { scripts: { value: { get: () => [script] } } });
      session.prompt(title);
      sessions.set(title, session);
    }
    if (now() === 100) await browser.restart();
    if (now() === 240) world.sleep(2 * hour);
    await pass(minute);
  }

  const needs = Object.values(plan).flatMap(([title, , , body]) => (body ? { title, body } : []));
  expect(pushes.map(({ title, body }) => ({ title, body }))).toEqual(needs);
  const finished = (await browser.stored('finished')).map(({ title }) => title);
  const couldFinish = [...sessions.keys()].filter(
    (title) => !needs.some((it) => it.title === title),
  );
  expect([sessions.size, finished.toSorted()]).toEqual([20, couldFinish.toSorted()]);

  const spent = ({ messages }) =>
    messages.reduce((sum, { usage }) => sum + (usage?.cost?.total ?? 0), 0);
  expect(Math.max(...[...sessions.values()].map(spent))).toSatisfy(
    (cost) => cost >= budget && cost <= budget + stepCost,
  );
  expect(named.refusals).toBe(4);
  expect([...sessions].flatMap(([title, { isRunning }]) => (isRunning ? title : []))).toEqual([
    'Asks',
  ]);
  for (const title of ['Healthy 1', 'Healthy 2', 'Long', 'Ends asking'])
    expect(app.commands(sessions.get(title))).toEqual([]);
}, 600_000);
