import { vi } from 'vitest';
import { Network, respond } from '../../integration/harness/network.ts';
import { changesOf } from './changes.ts';
import { keyOf } from './record.ts';
import { pollMs, watch } from './watch.ts';

/** What a stream sends so soon after it opens is its greeting, which every opening gets. */
const greetingMs = 300;
const endedStates = ['absent', 'idle', 'finished', 'failed', 'interrupted', 'never-started'];

function playEvents({ at: openedAt, events }, textOf, reply) {
  const greetedBy = (events[0]?.at ?? openedAt) + greetingMs;
  for (const event of events.filter(({ at }) => at <= greetedBy || at >= Date.now())) {
    const lines = event.text === undefined ? ':' : textOf(event).replace(/^/gm, 'data: ');
    const waitMs = event.at <= greetedBy ? 0 : event.at - Date.now();
    const timer = setTimeout(() => reply.write(`${lines}\n\n`), waitMs);
    reply.onClose(() => clearTimeout(timer));
  }
}

/** A server that gives each request the recorded answer that is nearest in time. */
const serverOf = (byRequest, textOf) => (request, reply) => {
  const distance = ({ at }) => Math.abs(at - Date.now());
  const exchange = byRequest
    .get(keyOf(request))
    ?.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  if (!exchange) return respond(reply, /undefined|null/.test(request.url) ? 404 : 503);
  const headers = { 'content-type': exchange.type };
  if (!exchange.events) return respond(reply, exchange.status, textOf(exchange), headers);
  reply.head(exchange.status, headers);
  playEvents(exchange, textOf, reply);
};

/** Watches a recording on a fake clock. Gives each session's last state, and what was untrue. */
async function replay(recording, server) {
  const { origin, states, startedAt, trueFrom, endedAt } = recording;
  vi.setSystemTime(startedAt);
  const network = new Network();
  network.servers.set(origin, server);
  const lifetime = new AbortController();
  const last = {};
  const untrue = new Set();

  function onState(id, state, failure) {
    last[id] = state;
    if (failure?.cause === 'internal') untrue.add(`threw ${failure.detail}`);
    if (state === states[id] || (state === 'absent' && states[id] === 'idle')) {
      last[id] = states[id];
      return;
    }
    // Without an event, it takes a poll to learn that a run has begun.
    const hasCaughtUp = Date.now() > trueFrom + pollMs + 1000;
    if (state === 'stuck' || (endedStates.includes(state) && hasCaughtUp)) {
      untrue.add(`${states[id]} shown as ${state}`);
    }
  }
  const route = (request, signal) => network.fetch(request.url, { ...request, signal });
  const watching = watch(recording, route, lifetime.signal, onState);
  await vi.advanceTimersByTimeAsync(endedAt - startedAt);
  lifetime.abort();
  await vi.runOnlyPendingTimersAsync();
  vi.clearAllTimers();
  await watching;
  return { last, untrue };
}

/**
 * Replays a recording once for each field that a release could remove, rename or add.
 *
 * - `wrong`: changes that gave a false `stuck`, a false end or an exception, and additions that
 *   made any difference. It must be empty.
 * - `needed`: by request or event, the names of the fields without which a session is offline.
 *
 * `except` has patterns for changes that no client could notice. Each must match a wrong one.
 */
export async function replayChanged(recording, except = []) {
  const { states, exchanges } = recording;
  const byRequest = new Map();
  for (const exchange of exchanges) {
    const key = keyOf(exchange.request);
    byRequest.set(key, [...(byRequest.get(key) ?? []), exchange]);
  }
  const changes = [{ name: 'unchanged', apply: ({ text }) => text }, ...changesOf(recording)];
  const wrong = [];
  const needed = new Map();

  vi.useFakeTimers();
  try {
    for (const { name, source, key, apply } of changes) {
      const { last, untrue } = await replay(recording, serverOf(byRequest, apply));
      if (!/^(remove|rename) /.test(name)) {
        for (const [id, state] of Object.entries(states)) {
          if (last[id] !== state) untrue.add(`${state} shown as ${last[id]}`);
        }
      }
      if (untrue.size > 0) wrong.push(`${name}: ${[...untrue].join(', ')}`);
      if (name === 'unchanged' && untrue.size > 0) throw new Error(`Even ${wrong[0]}`);
      if (name.startsWith('remove ') && Object.values(last).includes('offline')) {
        // Numbered names, such as a query's aliases, count as one.
        needed.set(source, new Set(needed.get(source)).add(key.replace(/\d+$/, '#')));
      }
    }
  } finally {
    vi.useRealTimers();
  }
  const unused = except.filter((pattern) => !wrong.some((line) => pattern.test(line)));
  return {
    wrong: [
      ...wrong.filter((line) => !except.some((pattern) => pattern.test(line))),
      ...unused.map((pattern) => `nothing is wrong with ${pattern}`),
    ],
    needed: Object.fromEntries([...needed].map(([at, keys]) => [at, [...keys].sort().join(' ')])),
  };
}
