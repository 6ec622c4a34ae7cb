import { onTestFinished } from 'vitest';
import { findActor } from '@/lib/model/snapshot';
import { requestFor } from '@/lib/model/views';
import { fetchOptions } from '@/lib/platform/relay';
import { runPlan } from '@/lib/watch/actions/plan-runner';
import { HttpClient } from '@/lib/watch/http/http-client';
import { throttleUpdates } from '@/lib/watch/throttle-updates';

const plainFetch = (request, signal) => fetch(request.url, fetchOptions(request, signal));

/** What Force stop would ask for on a snapshot. */
export const stopRequest = (session) => requestFor('stop', session, session.actors[0]);

/**
 * A backend's background half on a real `HttpClient`, as a watcher would hold it. `sent` lists its
 * requests, and `fault(request)` may answer one in the server's place.
 */
export async function connect(backend, { origin, route = plainFetch }, fault) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const { signal } = lifetime;
  const direct = async (request, signal) => {
    link.sent.push(request);
    return link.fault?.(request) ?? route(request, signal);
  };
  const http = new HttpClient(origin, { direct, relay: direct });

  const link = {
    fault,
    sent: [],
    updates: [],
    keptPrompts: new Set(),
    commands: () => link.sent.filter(({ method }) => method !== 'GET'),
    read: async (id) => (await connection.poll([id], [id])).find((session) => session.id === id),
    readAll: (wanted, shown = wanted) => connection.poll(wanted, shown),
    readFresh: (id) => connection.read(id),
    inspect: (id) => connection.inspect?.(id) ?? connection.read(id),

    /** `maxVerifyMs` shortens the wait after each step, for a stop that is known to be in vain. */
    stop(request, maxVerifyMs = Number.POSITIVE_INFINITY, consentedSteps = []) {
      const read = () => connection.read(request.sessionId);
      function plan(session, stepRecord) {
        const made = connection.plans[request.action]({
          request,
          session,
          actor: findActor(session, request.actorId) ?? session.actors[0],
          stopIgnored: false,
          wasPrompted: () => false,
          stepRecord,
          reread: read,
          keepPrompts: async (prompts) => prompts.map((it) => link.keptPrompts.add(it)),
          forgetPrompts: async (prompts) => prompts.map((it) => link.keptPrompts.delete(it)),
        });
        for (const step of made.steps) step.verifyMs &&= Math.min(step.verifyMs, maxVerifyMs);
        return made;
      }
      return runPlan(
        { request, startedAt: Date.now(), steps: [], consentedSteps },
        { read, plan, signal, save() {}, fallback() {}, roundTripMs: () => http.roundTripMs },
      );
    },
  };
  const connection = await backend.connect({
    http,
    signal,
    update: throttleUpdates(
      (sessions) => link.updates.push(...sessions),
      () => {},
      signal,
    ),
    pollSoon() {},
    tabs: () => [],
    async saveState() {},
  });
  return Object.assign(link, { connection });
}
