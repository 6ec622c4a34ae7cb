import { spawn } from 'node:child_process';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { borrowApp } from '../rig/borrow.ts';
import { startModel } from '../rig/model.ts';
import { makeHome } from '../rig/pi-web/server.ts';
import { endTree } from '../rig/process-tree.ts';
import { appsDir, appsNode } from '../setup/apps-node.js';

/** Runs the newest pi terminal program with the companion, through one turn with a tool call. */
async function turnInNewestPi(earlierExtension) {
  const model = await startModel();
  const { home, agentDir, project, env } = await makeHome(model, {
    companion: true,
    settings: { extensions: [] },
  });
  if (earlierExtension) await writeFile(join(agentDir, 'extensions/a.js'), earlierExtension);
  model.script('go', { calls: [['bash', { command: 'echo ran' }]] });
  const cli = join(appsDir, 'node_modules/pi-newest/dist/bundle/cli.js');
  const pi = spawn(appsNode(), [cli, '--mode', 'rpc'], { cwd: project, env });
  onTestFinished(async () => {
    await endTree(pi);
    await model.close();
    await rm(home, { recursive: true, force: true });
  });

  let complaints = '';
  pi.stderr.on('data', (chunk) => {
    complaints += chunk;
  });
  pi.stdin.write('{"type":"get_commands"}\n{"type":"prompt","message":"go"}\n');
  const events = [];
  for await (const line of createInterface(pi.stdout)) {
    if (events.push(JSON.parse(line)) && events.at(-1).type === 'agent_end') break;
  }
  expect(complaints).toBe('');
  expect(events.filter(({ type }) => type === 'extension_error')).toEqual([]);
  expect(events.find(({ type }) => type === 'tool_execution_end')).toMatchObject({
    isError: false,
  });
  return events
    .find(({ command }) => command === 'get_commands')
    .data.commands.map(({ name }) => name);
}

test('in the newest pi terminal program it loads, and adds nothing', async () => {
  expect(await turnInNewestPi()).not.toContain('unstick');
});

test("where pi-web's internals differ it loads, and leaves the sessions alone", async () => {
  const changedInternals = `export default () => {
    globalThis.__piSessions = new Map([['a', null], ['b', { inner: { agent: {} } }]]);
  };`;
  expect(await turnInNewestPi(changedInternals)).toContain('unstick');
});

test('its commands can be typed in pi-web, and do no harm to an idle session', async () => {
  const pi = await borrowApp('pi-web', { companion: true });
  onTestFinished(pi.close);
  const id = await pi.run('hangs', { calls: [['bash', { command: 'hang before call' }]] });
  const type = (message) => pi.command(id, { type: 'prompt', message, streamingBehavior: 'steer' });

  await type('/unstick repair');
  await type('/unstick nonsense');
  expect([await pi.isRunning(id), await pi.results(id)]).toEqual([true, []]);
  await type('/unstick settle');
  expect(await pi.isRunning(id)).toBe(false);
  await type('/unstick settle');
  await type('/unstick repair');
  expect(await pi.results(id)).toMatchObject([{ isError: true }]);
  expect(pi.model.prompts.join()).not.toContain('/unstick');
});
