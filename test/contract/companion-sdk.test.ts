import { spawn } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { startModel } from '../rig/model.ts';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { makeHome, troublemaker } from '../rig/pi-web/server.ts';
import { endTree } from '../rig/process-tree.ts';
import { appsDir, appsNode } from '../setup/apps-node.js';

const host = fileURLToPath(new URL('../rig/pi-web/sdk-host.ts', import.meta.url));
const scenes = {
  abort: { turn: neverReturns, result: 'Stopped by the user' },
  skip: { turn: neverReturns, result: 'The user skipped this call', goesOn: true },
  settle: { turn: bash('hang before call'), result: 'Stopped by the user' },
};

test.each(['pi-oldest', 'pi-newest'])('under %s it frees a hung call in each way', async (sdk) => {
  const model = await startModel();
  const settings = { extensions: [troublemaker] };
  const { home, project, env } = await makeHome(model, { companion: true, settings });
  for (const [action, { turn }] of Object.entries(scenes)) model.script(action, turn);
  const entry = join(appsDir, 'node_modules', sdk, 'dist/index.js');
  const args = ['--no-warnings', host, entry, ...Object.keys(scenes)];
  const child = spawn(appsNode(), args, {
    cwd: project,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(async () => {
    await endTree(child);
    await model.close();
    await rm(home, { recursive: true, force: true });
  });

  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  for (const [action, { result, goesOn = false }] of Object.entries(scenes)) {
    const { value = '[]' } = await lines.next();
    expect(
      JSON.parse(value).filter(({ role }) => role === 'toolResult'),
      action,
    ).toMatchObject([{ isError: true, content: [{ text: expect.stringContaining(result) }] }]);
    expect(value.includes('Answered'), action).toBe(goesOn);
  }
});
