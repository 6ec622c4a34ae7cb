import { readFileSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { HttpClient } from '@/lib/watch/http/http-client';

/**
 * A backend on what its app was recorded to answer, on a fake clock that starts when that was.
 * `responses` may be edited, and `fault(path, signal)` may answer in their place.
 */
export async function replay(name, backend) {
  const { at, ids, responses } = JSON.parse(readFileSync(`test/fixtures/${name}.json`, 'utf8'));
  vi.useFakeTimers({ now: at });
  onTestFinished(() => void vi.useRealTimers());
  const origin = 'http://localhost:8000';

  async function direct({ method, url, body }, signal) {
    const path = url.slice(origin.length);
    link.sent.push({ method, path, json: body && JSON.parse(body) });
    const answer = await link.fault?.(path, signal);
    return (
      answer ?? Response.json(responses[path] ?? {}, { status: path in responses ? 200 : 404 })
    );
  }
  const http = new HttpClient(origin, { direct });
  const host = {
    http,
    pollSoon() {},
    update() {},
    tabs: () => link.tabs,
    saveState: async (it) => (host.savedState = it),
  };
  const link = {
    ids,
    responses,
    sent: [],
    tabs: [],
    connection: await backend.connect(host),
    /** As a new worker would. */
    reconnect: async () => (link.connection = await backend.connect(host)),
    actor: async (title) => (await link.connection.read(ids[title])).actors[0],
  };
  return link;
}
