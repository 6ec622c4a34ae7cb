// An agent that speaks the Agent Client Protocol: one call that ends, then one that lasts until a stop.
import { createInterface } from 'node:readline';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const sessionId = 'scripted';
const update = (update) => send({ method: 'session/update', params: { sessionId, update } });

function begin(toolCallId, command) {
  const call = { toolCallId, title: command, kind: 'execute', rawInput: { command } };
  update({ sessionUpdate: 'tool_call', status: 'in_progress', ...call });
}

let promptId;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  else if (method === 'session/new') send({ id, result: { sessionId } });
  else if (method === 'session/cancel') send({ id: promptId, result: { stopReason: 'cancelled' } });
  else if (method === 'session/prompt') {
    promptId = id;
    begin('hangs', 'npm run migrate');
    begin('ends', 'ls');
    update({ sessionUpdate: 'tool_call_update', toolCallId: 'ends', status: 'completed' });
  } else if (id !== undefined) send({ id, result: {} });
}
