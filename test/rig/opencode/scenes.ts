import { until } from '../until.ts';

export const hungTool = ['sync_inventory', { warehouse: 'Rotterdam' }];
export const hungQuery = ['order-db_query', { sql: 'select * from orders for update' }];
export const needsPermission = ['bash', { command: 'echo deploy to production' }];
export const question = [
  'question',
  {
    questions: [
      {
        header: 'Region',
        question: 'Which region should this go to?',
        options: ['Europe', 'Asia'].map((label) => ({ label, description: label })),
      },
    ],
  },
];
export const quotaError = {
  status: 429,
  message: 'Your hourly quota is used up',
  headers: { 'retry-after': '3600' },
};

/** A call that starts a subagent, whose model then plays `turns`. */
export function subagent(app, prompt, ...turns) {
  app.model.script(prompt, ...turns);
  return ['task', { description: prompt, prompt, subagent_type: 'lead' }];
}

/** Waits until `calls` have all begun in the session, and in the subagents that they start. */
export async function begun(app, id) {
  const calls = await until(`the calls of ${id} have begun`, async () => {
    const found = await app.calls(id);
    const ready = ({ tool, state }) => (tool === 'task' ? state.metadata?.sessionId : state.time);
    return found.length > 0 && found.every(ready) && found;
  });
  return calls.map((call) => ({ ...call, childId: call.state.metadata?.sessionId }));
}

/** A session that has made `calls` side by side. Resolves once every one of them has begun. */
export async function calling(app, prompt, ...calls) {
  const id = await app.run(prompt, { calls });
  await until('every call is recorded', async () => (await app.calls(id)).length === calls.length);
  return { id, calls: await begun(app, id) };
}

/** How each of a session's calls stands. */
export const outcomes = async (app, id) => (await app.calls(id)).map(({ state }) => state.status);
