import * as v from 'valibot';
import { hasStopped } from '@/lib/watch/actions/plan';

// The backend of `PlainApp`, which is bundled into the worker. Its wire is the model's own.

export const origin = 'http://127.0.0.1:4000';
export const requestPaths = ['/abort', '/prompt'];

const label = { key: 'step_continue', args: [] };

export async function connect({ http }) {
  const get = (path) => http.request(path, v.any());
  const post = (path, json, signal?) => http.request(path, v.any(), { json, signal });
  const { sharesDecisions } = await get('/features');
  const oneStep = (path, request) => [
    {
      id: path,
      label,
      deadlineMs: 2000,
      verifyMs: 1000,
      run: (signal) => post(path, request, signal),
    },
  ];
  return {
    poll: (wanted) => get(`/sessions?wanted=${wanted}`),
    read: (id) => get(`/sessions/${id}`),
    plans: {
      stop: ({ request }) => ({ steps: oneStep('/abort', request), reached: hasStopped(request) }),
      repair: ({ request }) => ({
        steps: oneStep('/repair', request),
        reached: ({ actors }) => actors.every(({ phase }) => phase !== 'interrupted'),
      }),
    },
    stopRequests: {
      paths: requestPaths,
      graceMs: 900,
      match: ({ url, json }) => (url.pathname === '/abort' ? json : undefined),
      prompted: ({ url, json }) => (url.pathname === '/prompt' ? json : undefined),
    },
    prompt: async (prompt, signal) => void (await post('/prompt', prompt, signal)),
    ...(sharesDecisions && {
      sendsOnce: true,
      claim: (claim, signal) => post('/claim', claim, signal),
      share: (sessionId, decision) => post('/share', { sessionId, ...decision }),
    }),
  };
}
