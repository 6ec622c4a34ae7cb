import { readdirSync, rmSync } from 'node:fs';
import { createInterface } from 'node:readline';

// An MCP server on stdio. `ping` answers; `query` never does.

// Each file of this name in the project makes one start fail.
const refusal = readdirSync('.').find((name) => name.startsWith('refuse-to-start'));
if (refusal) {
  rmSync(refusal);
  process.exit(1);
}

const tool = (name) => ({ name, description: name, inputSchema: { type: 'object' } });

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'order-db', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [tool('ping'), tool('query')] }),
  'tools/call': ({ name }) => name === 'ping' && { content: [{ type: 'text', text: 'pong' }] },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = answers[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}
