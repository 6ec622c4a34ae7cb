// The page's mutations, in the shape that the real page of every supported version sends: named,
// with every argument a variable, and the flow's id as the string that is in the address.

function mutation(name, types, selection = '') {
  const list = (each) => Object.entries(types).map(each).join(', ');
  const declared = list(([key, type]) => `$${key}: ${type}!`);
  const passed = list(([key]) => `${key}: $${key}`);
  const query = `mutation ${name}(${declared}) {\n  ${name}(${passed})${selection}\n}`;
  return (flowId, more) => ({
    operationName: name,
    variables: { flowId: String(flowId), ...more },
    query,
  });
}

export const stopFlow = mutation('stopFlow', { flowId: 'ID' });
export const stopAssistant = mutation(
  'stopAssistant',
  { flowId: 'ID', assistantId: 'ID' },
  ' { id }',
);
export const putUserInput = mutation('putUserInput', { flowId: 'ID', input: 'String' });
export const createAssistant = mutation(
  'createAssistant',
  { flowId: 'ID', modelProvider: 'String', input: 'String', useAgents: 'Boolean' },
  ' { assistant { id } }',
);
