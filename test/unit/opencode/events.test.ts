import { expect, test } from 'vitest';
import { readEvents } from '@/lib/backends/opencode/watch/events';
import { Loads } from '@/lib/backends/opencode/watch/loads';
import { Mirror } from '@/lib/backends/opencode/watch/mirror';

const directory = '/shop';
const frame = (type, properties) => ({ directory, payload: { type, properties } });
const status = (type) => frame('session.status', { sessionID: 'ses_1', status: { type } });

function setUp() {
  const mirror = new Mirror();
  const loads = new Loads((event) => mirror.apply(event));
  function ask(since) {
    let answer;
    const request = () =>
      new Promise((resolve) => {
        answer = resolve;
      });
    const done = loads.load('statuses', since, request, (all) =>
      mirror.setStatuses(directory, all),
    );
    return { done, answer };
  }
  return { mirror, loads, ask };
}

test('events of other kinds are passed over, and a malformed one is refused by field', () => {
  expect(readEvents([frame('todo.updated', 7), status('busy')])).toHaveLength(1);
  expect(() => readEvents([status('dozing')])).toThrow('properties.status.type');
});

test('an answer does not undo the event that overtook it', async () => {
  const { mirror, loads, ask } = setUp();
  const { done, answer } = ask(0);
  loads.hear(readEvents([status('idle')])[0]);
  answer({ ses_1: { type: 'busy' }, ses_2: { type: 'busy' } });
  await done;
  expect([...mirror.statuses.keys()]).toEqual(['ses_2']);
});

test('a late answer does not undo a newer one', async () => {
  const { mirror, ask } = setUp();
  const [older, newer] = [ask(0), ask(Number.POSITIVE_INFINITY)];
  newer.answer({ ses_2: { type: 'busy' } });
  await newer.done;
  older.answer({ ses_1: { type: 'busy' } });
  await older.done;
  expect([...mirror.statuses.keys()]).toEqual(['ses_2']);
});

test('a long run keeps a bounded tail, in which an update to an old prompt has no place', () => {
  const mirror = new Mirror();
  mirror.tails.set('ses_1', []);
  const update = (created) =>
    frame('message.updated', {
      info: { id: `msg_${created}`, sessionID: 'ses_1', role: 'user', time: { created } },
    });
  const order = [...Array(100).keys(), 0];
  for (const event of readEvents(order.map(update))) mirror.apply(event);
  expect(mirror.tails.get('ses_1').map(({ info }) => info.time.created)).toEqual(
    order.slice(88, 100),
  );
});
