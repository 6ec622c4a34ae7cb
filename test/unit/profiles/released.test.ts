import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ProfileConnection } from '@/lib/backends/profile/background/connection';
import { checkSource } from '@/lib/profiles/check';
import { runPlan } from '@/lib/watch/actions/plan-runner';
import { HttpClient } from '@/lib/watch/http/http-client';
import { runnerDeps } from '../support/runner.ts';

// Profiles that users of the first release have, each on responses in its app's shape.

const openWebUi = (isRunning) => ({
  '/api/v1/chats/list': [{ id: 's', title: 'Report', active: isRunning }],
  '/api/v1/chats/s': {
    current_message_id: 'm',
    chat: { history: { messages: { m: { done: false, output: [{ name: 'query' }] } } } },
  },
});

const openCode = (isRunning) => ({
  '/session/s': { title: 'Report', directory: '/shop' },
  '/session/status': isRunning ? { s: { type: 'busy' } } : {},
  '/session/s/message': [
    { info: { parentID: 'm' }, parts: [{ tool: 'query', state: { status: 'running' } }] },
  ],
});

test.each([
  ['open-webui', openWebUi, '/api/tasks/chat/s/stop'],
  ['opencode', openCode, '/session/s/abort'],
])('the %s profile reads a run, knows its Stop and stops it', async (name, responses, stopPath) => {
  const file = new URL(`../support/${name}.profile-v1.json`, import.meta.url);
  const { profile } = checkSource(readFileSync(file, 'utf8'));
  let isRunning = true;
  const direct = async ({ method, url }) => {
    const { pathname } = new URL(url);
    if (method === 'POST' && pathname === stopPath) isRunning = false;
    return Response.json(responses(isRunning)[pathname] ?? true);
  };
  const http = new HttpClient(profile.origin, { direct });
  const connection = new ProfileConnection(profile, { http, pollSoon() {} });
  expect(await connection.poll(['s'])).toMatchObject([
    { title: 'Report', actors: [{ phase: 'running', runId: 'm', calls: [{ tool: 'query' }] }] },
  ]);

  const url = new URL(stopPath, profile.origin);
  const sent = { method: 'POST', url, finished: Promise.resolve() };
  expect(connection.stopRequests.match(sent)).toEqual({ sessionId: 's' });

  const request = { action: 'stop', sessionId: 's', actorId: 's', runId: 'm' };
  const { outcome } = await runPlan({ request, steps: [] }, runnerDeps(connection, request));
  expect(outcome).toBe('settled');
});
