import { expect, test } from 'vitest';
import { Cache } from '@/lib/backends/opencode/background/watch/cache';
import { parseEvent } from '@/lib/backends/opencode/background/watch/events';
import { RunIds } from '@/lib/backends/opencode/background/watch/run-ids';

const directory = '/shop';
const frame = (type, properties) => ({ directory, payload: { type, properties } });
const status = (type) => frame('session.status', { sessionID: 'ses_1', status: { type } });

function setUp() {
  const responses = [];
  const statuses = () => new Promise((resolve) => responses.push(resolve));
  const cache = new Cache({ statuses, http: { localTime: (time) => time } }, new RunIds({}));
  function ask(since) {
    const done = cache.directories.of(directory).statuses.load(since);
    return { done, respond: responses.at(-1) };
  }
  return { cache, ask };
}

const readEvents = (frames) => frames.flatMap((frame) => parseEvent(frame) ?? []);

test('events of other kinds are passed over, and a malformed one is refused by field', () => {
  expect(readEvents([frame('todo.updated', 7), status('busy')])).toHaveLength(1);
  expect(() => readEvents([frame('session.status', {})])).toThrow('properties.sessionID');
});

test('a response does not undo the event that overtook it', async () => {
  const { cache, ask } = setUp();
  const { done, respond } = ask(0);
  cache.onEvent(readEvents([status('idle')])[0]);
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
  const { cache } = setUp();
  const session = Object.assign(cache.sessions.of('ses_1'), { isFollowed: true });
  const update = (created) =>
    frame('message.updated', {
      info: { id: `msg_${created}`, sessionID: 'ses_1', role: 'user', time: { created } },
    });
  const request = [...Array(100).keys(), 0];
  for (const event of readEvents(request.map(update))) cache.onEvent(event);
  expect(session.transcript.messages.map(({ info }) => info.time.created)).toEqual(
    request.slice(88, 100),
  );
});
