import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import { ServerError } from '@/lib/model/failure';
import { textChunks } from '@/lib/platform/relay';
import { plainFetch } from '../watcher.ts';
import { watch } from './watch.ts';

const rereadMs = 500;

export const isStream = ({ headers }) => headers.accept === 'text/event-stream';

/** Requests that differ only by a time in ms are the same. */
export const keyOf = ({ method, url, body = '' }) =>
  `${method} ${url} ${body}`.replace(/\b\d{13}\b/g, 'time');

async function recordEvents(response, events) {
  const parser = createParser({
    onEvent: ({ data }) => events.push({ at: Date.now(), text: data }),
    onComment: () => events.push({ at: Date.now() }),
  });
  for await (const chunk of textChunks(response)) parser.feed(chunk);
}

/**
 * Watches an app for some seconds, and keeps all its answers and events, in memory only.
 *
 * `states` has the true state of each session, by id, from the end of `during` on. `during` runs
 * once watching has begun, for events that come only once, and the recording goes on for `lengthMs`
 * after it. `stuckMs` replaces every threshold, for an app whose past can't be arranged.
 */
export async function record(backend, { app, states, during = () => {}, stuckMs, lengthMs }) {
  const { origin, route = plainFetch, profile } = app;
  const scene = { backend, origin, states, ids: Object.keys(states), stuckMs, profile };
  const exchanges = [];
  const reads = new Map();
  const lifetime = new AbortController();
  // Each request that is read again listens to it.
  setMaxListeners(0, lifetime.signal);

  async function recorded(request, signal) {
    const response = await route(request, signal);
    const { status, headers } = response;
    const exchange = { request, at: Date.now(), status, type: headers.get('content-type') };
    if (isStream(request) && response.ok) {
      const [own, passed] = response.body.tee();
      exchange.events = [];
      exchanges.push(exchange);
      // It ends by being aborted.
      recordEvents(new Response(own), exchange.events).catch(() => {});
      return new Response(passed, response);
    }
    exchanges.push({ ...exchange, text: await response.clone().text() });
    if (request.method === 'GET' && !isStream(request)) reads.set(keyOf(request), request);
    return response;
  }

  /** A backend that misses a field reads at other moments, and must find the truth of each. */
  async function reread() {
    const { signal } = lifetime;
    while (!signal.aborted) {
      const answers = [...reads.values()].map((request) => recorded(request, signal));
      await Promise.allSettled([delay(rereadMs), ...answers]);
    }
  }

  /** It may also fall back on requests that it needs only while it has no stream. */
  async function learnFallbacks() {
    const own = new AbortController();
    const withoutStreams = (request, signal) =>
      isStream(request)
        ? Promise.reject(new ServerError({ cause: 'unreachable' }))
        : recorded(request, signal);
    const watcher = await watch(scene, withoutStreams, own.signal);
    await Promise.allSettled(scene.ids.map((id) => watcher.inspect(id)));
    own.abort();
  }

  const rereading = reread();
  try {
    await learnFallbacks();
    const startedAt = Date.now();
    await watch(scene, recorded, lifetime.signal);
    await during();
    const trueFrom = Date.now();
    await Promise.all([learnFallbacks(), delay(lengthMs)]);
    return { ...scene, exchanges, startedAt, trueFrom, endedAt: Date.now() };
  } finally {
    lifetime.abort();
    await rereading;
  }
}
