import { GraphQLError } from 'graphql';

/** The GraphQL queries and mutations, with PentAGI's own error messages. */
export function createResolvers(world) {
  const { tables, commands, version } = world;

  const redactable = (message, code) =>
    version.redactsErrors
      ? new GraphQLError(code === 'FORBIDDEN' ? 'not permitted' : 'not found', {
          extensions: { code },
        })
      : new Error(message);

  function need(privilege) {
    if (world.privileges.has(privilege)) return;
    throw redactable(`requested permission '${privilege}' not found`, 'FORBIDDEN');
  }

  function find(flowId, privilege) {
    need(privilege);
    const flow = world.flow(flowId);
    if (!flow) throw redactable('sql: no rows in result set', 'NOT_FOUND');
    return flow;
  }

  function findLoaded(flowId, privilege) {
    const flow = find(flowId, privilege);
    if (!flow.loaded) throw redactable('flow not found', 'NOT_FOUND');
    return flow;
  }

  function attachTo(flowId) {
    const flow = find(flowId, 'assistants.create');
    if (flow.isBeingSetUp) throw new Error(`flow ${flow.id} is not ready yet`);
    if ((flow.loaded || version.setsUpSideBySide) && flow.row.status === 'created') {
      throw new Error(`flow ${flow.id} is not completed`);
    }
    if (!flow.loaded) tables.update(flow.row, { status: 'waiting' });
    flow.loaded = true;
    return flow;
  }

  return {
    settings() {
      need('settings.view');
      return { version: version.reported };
    },
    flows() {
      need('flows.view');
      return world
        .flows()
        .map((flow) => flow.row)
        .reverse()
        .sort((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
    },
    flow: ({ flowId }) => find(flowId, 'flows.view').row,
    tasks: ({ flowId }) =>
      tables.ofFlow('tasks', find(flowId, 'tasks.view').id).map((task) => ({
        ...task,
        subtasks: tables.rows.subtasks.filter((subtask) => subtask.task_id === task.id),
      })),
    assistants: ({ flowId }) =>
      tables.ofFlow('assistants', find(flowId, 'assistants.view').id).reverse(),
    usageStatsByFlow({ flowId }) {
      const { length } = tables.ofFlow('toolcalls', find(flowId, 'usage.view').id);
      const tokens = { total_usage_in: 900 * length, total_usage_out: 100 * length };
      return { ...tokens, total_usage_cost_in: length / 200, total_usage_cost_out: length / 200 };
    },

    createFlow({ input }) {
      commands.push(`create flow: ${input}`);
      need('flows.create');
      return world.locked(() => world.addFlow(input).startTask(input).row);
    },
    async putUserInput({ flowId, input }) {
      commands.push(`input to flow ${flowId}: ${input}`);
      const flow = await world.locked(() => findLoaded(flowId, 'flows.edit'));
      await flow.run?.ended;
      flow.input(input);
      return 'success';
    },
    stopFlow({ flowId }) {
      commands.push(`stop flow ${flowId} under the lock`);
      return world.locked(async () => {
        if (await findLoaded(flowId, 'flows.edit').stop()) return 'success';
        throw new Error(`failed to stop flow ${flowId}: task stop timeout`);
      });
    },
    finishFlow({ flowId }) {
      commands.push(`finish flow ${flowId}`);
      return world.locked(async () => {
        const flow = findLoaded(flowId, 'flows.edit');
        await flow.stop();
        await flow.run?.ended;
        if (flow.task) tables.update(flow.task, { status: 'finished' });
        tables.update(flow.row, { status: 'finished', terminals: [] });
        return 'success';
      });
    },
    deleteFlow({ flowId }) {
      commands.push(`delete flow ${flowId}`);
      return world.locked(async () => {
        const flow = find(flowId, 'flows.delete');
        await flow.stop();
        await flow.run?.ended;
        world.deleteFlow(flow.id);
        return 'success';
      });
    },
    createAssistant({ flowId, input }) {
      commands.push(`create assistant in flow ${flowId}: ${input}`);
      return world.locked(() => {
        if (flowId === '0') need('flows.create');
        const flow = flowId === '0' ? world.addFlow(input) : attachTo(flowId);
        return { flow: flow.row, assistant: flow.addAssistant(input).begin(input).row };
      });
    },
    async callAssistant({ flowId, assistantId, input, useAgents }) {
      commands.push(`input to assistant ${assistantId}: ${input}`);
      const flow = await world.locked(() => findLoaded(flowId, 'assistants.edit'));
      flow.assistants.find(({ id }) => id === Number(assistantId)).begin(input).row.use_agents =
        useAgents;
      return 'success';
    },
    async stopAssistant({ flowId, assistantId }) {
      commands.push(`stop assistant ${assistantId}`);
      const flow = await world.locked(() => findLoaded(flowId, 'assistants.edit'));
      const assistant = flow.assistants.find(({ id }) => id === Number(assistantId));
      if (!assistant) throw new Error(`assistant ${assistantId} not found`);
      if (!(await assistant.stop())) throw new Error('assistant stop timeout');
      return assistant.row;
    },
  };
}
