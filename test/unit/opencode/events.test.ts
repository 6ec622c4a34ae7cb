import { expect, test } from 'vitest';
import { RequestCache } from '@/lib/backends/kit/request-cache';
import { Cache } from '@/lib/backends/opencode/background/watch/cache';
import { parseEvent } from '@/lib/backends/opencode/background/watch/events';

const directory = '/shop';
const frame = (type, properties) => ({ directory, payload: { type, properties } });
const status = (type) => frame('session.status', { sessionID: 'ses_1', status: { type } });

function setUp() {
  const cache = new Cache();
  const deduper = new RequestCache((event) => cache.apply(event));
  function ask(since) {
    let respond;
    const request = () =>
      new Promise((resolve) => {
        respond = resolve;
      });
    const done = deduper.load('statuses', since, request, (all) =>
      cache.setStatuses(directory, all),
    );
    return { done, respond };
  }
  return { cache, deduper, ask };
}

const readEvents = (frames) => frames.flatMap((frame) => parseEvent(frame) ?? []);

test('events of other kinds are passed over, and a malformed one is refused by field', () => {
  expect(readEvents([frame('todo.updated', 7), status('busy')])).toHaveLength(1);
  expect(() => readEvents([frame('session.status', {})])).toThrow('properties.sessionID');
});

test('a response does not undo the event that overtook it', async () => {
  const { cache, deduper, ask } = setUp();
  const { done, respond } = ask(0);
  deduper.onEvent(readEvents([status('idle')])[0]);
  respond({ ses_1: { type: 'busy' }, ses_2: { type: 'busy' } });
  await done;
  expect([...cache.statuses.keys()]).toEqual(['ses_2']);
});

test('a late response does not undo a newer one', async () => {
  const { cache, ask } = setUp();
  const [older, newer] = [ask(0), ask(Number.POSITIVE_INFINITY)];
  newer.respond({ ses_2: { type: 'busy' } });
  await newer.done;
  older.respond({ ses_1: { type: 'busy' } });
  await older.done;
  expect([...cache.statuses.keys()]).toEqual(['ses_2']);
});

test('a long run keeps a bounded tail, in which an update to an old prompt has no place', () => {
  const cache = new Cache();
  cache.tails.set('ses_1', []);
  const update = (created) =>
    frame('message.updated', {
      info: { id: `msg_${created}`, sessionID: 'ses_1', role: 'user', time: { created } },
    });
  const request = [...Array(100).keys(), 0];
  for (const event of readEvents(request.map(update))) cache.apply(event);
  expect(cache.tails.get('ses_1').map(({ info }) => info.time.created)).toEqual(
    request.slice(88, 100),
  );
});
