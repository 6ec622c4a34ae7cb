import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { until } from '../rig/until.ts';
import { NO_SUCH_FLOW, TARGETS } from './pentagi-target.ts';

const input = 'Reply with the word ok. Run no commands.';
const provider = process.env.PENTAGI_PROVIDER ?? 'custom';
// A real server sets up a container and calls its model before it answers.
const timeout = 600_000;

describe.for(TARGETS)('changing $name', { timeout }, (target) => {
  const change = test.runIf(target.disposable);
  let server;
  beforeAll(async () => {
    server = await target.open();
  });
  afterAll(() => server?.close?.());

  async function create(context, field, idOf) {
    const query = `mutation($provider: String!, $input: String!) { made: ${field} }`;
    const { data, errors } = await server.graphql(query, { provider, input });
    expect(errors).toBeUndefined();
    const flowId = idOf(data.made);
    context.onTestFinished(() => server.graphql(`mutation { deleteFlow(flowId: ${flowId}) }`));
    return { flowId, ...data.made };
  }

  const createAssistant = (context) =>
    create(
      context,
      `createAssistant(flowId: 0, modelProvider: $provider, input: $input, useAgents: false) {
        flow { id } assistant { id }
      }`,
      (made) => made.flow.id,
    );
  const put = (flowId, action) =>
    server.api(`/flows/${flowId}`, { method: 'PUT', body: { action } });
  const statusOf = async (flowId) =>
    (await server.graphql(`{ flow(flowId: ${flowId}) { status } }`)).data.flow.status;

  change('a stop through REST leaves a flow waiting, and can be repeated', async (context) => {
    const field = 'createFlow(modelProvider: $provider, input: $input) { id }';
    const { flowId } = await create(context, field, (made) => made.id);
    await until('the flow has started', async () => (await statusOf(flowId)) !== 'created');
    expect((await put(flowId, 'stop')).status).toBe(200);
    await until('the flow waits', async () => (await statusOf(flowId)) === 'waiting');
    const again = await put(flowId, 'stop');
    expect(again.json.data).toMatchObject({ id: flowId, status: 'waiting' });
  });

  change('flow 0 makes a fresh flow, whose assistant can be stopped', async (context) => {
    const { flowId, assistant } = await createAssistant(context);
    // From v2.2 on, the response comes before the set-up.
    await until(
      'both are set up',
      async () => {
        const { data } = await server.graphql(`{ assistants(flowId: ${flowId}) { status } }`);
        return data.assistants[0].status !== 'created';
      },
      { timeoutMs: timeout },
    );
    expect(await statusOf(flowId)).toBe('waiting');
    const stop = (id) =>
      server.graphql(`mutation { stopAssistant(flowId: ${flowId}, assistantId: ${id}) { id } }`);
    expect((await stop(assistant.id)).data.stopAssistant).toEqual({ id: assistant.id });
    expect((await stop(2 ** 31)).errors[0].message).toContain('not found');
  });

  change('an unknown action is a 500, and a mutation by GET a 406', async (context) => {
    const { flowId } = await createAssistant(context);
    const unknown = await put(flowId, 'no-such-action');
    expect(unknown).toMatchObject({ status: 500, json: { code: 'Flows.InvalidData' } });
    const query = new URLSearchParams({ query: `mutation { stopFlow(flowId: ${flowId}) }` });
    expect((await server.api(`/graphql?${query}`)).status).toBe(406);
  });

  change('a deleted flow is gone from every query', async (context) => {
    const { flowId } = await createAssistant(context);
    const deleted = await server.graphql(`mutation { deleteFlow(flowId: ${flowId}) }`);
    expect(deleted.data).toEqual({ deleteFlow: 'success' });
    const { data, errors } = await server.graphql(`{ flows { id } tasks(flowId: ${flowId}) {id} }`);
    expect(data.flows).not.toContainEqual({ id: flowId });
    expect(errors[0].message).toMatch(NO_SUCH_FLOW);
  });
});
