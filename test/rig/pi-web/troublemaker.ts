import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

export const longToolName = 'mcp__a_server_with_a_long_name__and_a_tool_with_a_longer_name_yet';

const never = () => new Promise(() => {});
const text = (value) => ({ content: [{ type: 'text', text: value }], details: {} });

async function opening(gate) {
  while (!existsSync(gate)) await delay(20);
}

/** A pi extension with the faults that real ones have. */
export default function troublemaker(pi) {
  const tool = (name, execute) =>
    pi.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: 'object', properties: {}, additionalProperties: true },
      execute,
    });

  tool('never_returns', never);
  tool(longToolName, never);
  tool('returns_late', async (_id, { gate }) => {
    await opening(gate);
    return text('the late result');
  });
  tool('runs_deaf', (_id, { command }) => {
    spawn('sh', ['-c', command], { stdio: 'ignore' });
    return never();
  });
  // As a stdio MCP server is: started inside the first call that needs it, and then shared.
  tool('starts_helper', (_id, { command }) => {
    spawn('sh', ['-c', command]).stdin.write('initialize\n');
    return never();
  });
  tool('asks_first', async (_id, _args, _signal, _update, context) =>
    text(`confirmed: ${await context.ui.confirm('Deploy to production?', 'This is live.')}`),
  );
  tool('asks_which', async (_id, _args, _signal, _update, context) =>
    text(`chosen: ${await context.ui.select('Which region?', ['Europe', 'Asia'])}`),
  );

  let nagsLeft = 0;
  pi.on('input', ({ text, source }) => {
    if (source !== 'extension') nagsLeft = Number(text.match(/^nag me (\d+) times/)?.[1] ?? 0);
  });
  pi.on('agent_end', () => {
    if (nagsLeft-- > 0) setTimeout(() => pi.sendUserMessage('The work is not done'), 2000);
  });

  pi.on('tool_call', ({ input }) => (input.command === 'hang before call' ? never() : undefined));
  pi.on('tool_result', ({ input }) => (input.command === 'echo hang after' ? never() : undefined));
  pi.on('before_agent_start', async ({ prompt }) => {
    const gate = prompt.match(/^wait before start for (.*)/)?.[1];
    if (!gate) return;
    await opening(gate);
    rmSync(gate);
  });
}
