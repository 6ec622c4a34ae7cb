import { execFileSync } from 'node:child_process';
import { copyFile, mkdir, mkdtemp, realpath, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { appsNode } from '../../setup/apps-node.js';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Everything by which OpenCode would reach the network, or read settings from elsewhere. */
const switchedOff =
  'AUTOUPDATE MODELS_FETCH FREE_MODELS CLAUDE_CODE PROJECT_CONFIG FILEWATCHER FFF';

const mcpServer = {
  type: 'local',
  command: [appsNode(), '--experimental-strip-types', beside('../opencode/mcp-server.ts')],
};

const limit = { context: 200_000, output: 4096 };
/** A usual reply of the scripted model costs $0.01. */
const cost = { input: 10, output: 10 };

const configFor = (model) => ({
  update: 'disable',
  share: 'disabled',
  snapshots: false,
  lsp: false,
  formatter: false,
  websearch: false,
  // The built-in providers would look for models on this machine's well-known ports.
  plugins: ['-opencode.provider.*'],
  model: 'test/scripted',
  permissions: [{ action: 'shell', resource: 'echo deploy*', effect: 'ask' }],
  experimental: { subagent_depth: 3 },
  agents: { lead: { mode: 'subagent', description: 'Delegates' } },
  // By default a server's tools are called from inside the tool `execute`.
  mcp: { servers: { 'order-db': { ...mcpServer, codemode: false }, stock: mcpServer } },
  providers: {
    test: {
      package: 'aisdk:@ai-sdk/openai-compatible',
      settings: { baseURL: model.baseUrl, apiKey: 'none' },
      models: { scripted: { limit, cost }, other: { limit, variants: [{ id: 'deep' }] } },
    },
  },
});

/** A home folder of its own, so that the user's OpenCode settings and sessions are never touched. */
export async function makeHome(model) {
  const home = await realpath(await mkdtemp(join(tmpdir(), 'unstick-')));
  const [plugins, binDir] = [join(home, '.config/opencode/plugins'), join(home, 'bin')];
  const [project, otherProject] = [join(home, 'shop'), join(home, '博客 & notes')];
  await Promise.all([plugins, binDir].map((folder) => mkdir(folder, { recursive: true })));
  for (const folder of [project, otherProject]) execFileSync('git', ['init', '--quiet', folder]);

  await writeFile(join(plugins, '../opencode.json'), JSON.stringify(configFor(model)));
  await copyFile(beside('plugin.ts'), join(plugins, 'inventory.ts'));
  // Or OpenCode downloads ripgrep. No scene searches files.
  await writeFile(join(binDir, 'rg'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });

  const switches = switchedOff.split(' ').map((name) => [`OPENCODE_DISABLE_${name}`, '1']);
  const PATH = [process.env.PATH, binDir].join(delimiter);
  return {
    home,
    project,
    otherProject,
    env: { ...Object.fromEntries(switches), HOME: home, TMPDIR: home, PATH },
  };
}
