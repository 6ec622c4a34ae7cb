import { execFileSync } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { appsNode } from '../../setup/apps-node.js';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Everything by which OpenCode would reach the network, or read settings from elsewhere. */
const switchedOff = [
  'AUTOUPDATE',
  'MODELS_FETCH',
  'LSP_DOWNLOAD',
  'DEFAULT_PLUGINS',
  'CLAUDE_CODE',
  'EXTERNAL_SKILLS',
  'PROJECT_CONFIG',
];

/** A usual reply of the scripted model costs $0.01. */
const scripted = {
  tool_call: true,
  limit: { context: 200_000, output: 4096 },
  cost: { input: 10, output: 10 },
};

const configFor = (model, isOlder) => ({
  autoupdate: false,
  share: 'disabled',
  snapshot: false,
  lsp: false,
  formatter: false,
  enabled_providers: ['test'],
  model: 'test/scripted',
  small_model: 'test/scripted',
  permission: {
    bash: { '*': 'allow', 'echo deploy*': 'ask' },
    webfetch: 'deny',
    websearch: 'deny',
  },
  // Older releases have no such limit, and refuse a key that they don't know.
  subagent_depth: isOlder ? undefined : 3,
  agent: { lead: { mode: 'subagent', description: 'Delegates', permission: { task: 'allow' } } },
  mcp: {
    'order-db': {
      type: 'local',
      command: [appsNode(), '--experimental-strip-types', beside('mcp-server.ts')],
    },
  },
  provider: {
    test: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: model.baseUrl, apiKey: 'none' },
      models: { scripted, other: { ...scripted, variants: { deep: { reasoningEffort: 'high' } } } },
    },
  },
});

/** A home folder of its own, so that the user's OpenCode settings and sessions are never touched. */
export async function makeHome(model, isOlder) {
  const home = await realpath(await mkdtemp(join(tmpdir(), 'unstick-')));
  const configDir = join(home, '.config/opencode');
  const binDir = join(home, 'bin');
  const [project, otherProject] = [join(home, 'shop'), join(home, '博客 & notes')];
  const folders = [join(configDir, 'tool'), join(configDir, 'node_modules'), binDir];
  for (const folder of folders) await mkdir(folder, { recursive: true });
  for (const folder of [project, otherProject]) execFileSync('git', ['init', '--quiet', folder]);

  const save = (name, value) => writeFile(join(configDir, name), JSON.stringify(value));
  await save('opencode.json', configFor(model, isOlder));
  await copyFile(beside('never-returns.ts'), join(configDir, 'tool/sync_inventory.ts'));
  // Without these two, OpenCode downloads its plugin package and ripgrep. No scene searches files.
  await save('package-lock.json', {
    packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
  });
  await writeFile(join(binDir, 'rg'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });

  const env = {
    HOME: home,
    PATH: [process.env.PATH, binDir].join(delimiter),
    npm_config_offline: 'true',
    ...Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  };
  return { home, project, otherProject, env };
}
