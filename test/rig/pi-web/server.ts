import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { appsDir, appsNode } from '../../setup/apps-node.js';
import { freePort } from '../loopback.ts';
import { startModel } from '../model.ts';
import { endTree } from '../process-tree.ts';
import { until } from '../until.ts';

const fromApps = (path) => join(appsDir, 'node_modules', path);
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
export const companionSource = beside('../../../companion/unstick.ts');

/** A home folder of its own, so that the user's `~/.pi` is never read or written. */
export async function makeHome(model, { companion, settings } = {}) {
  const home = await realpath(await mkdtemp(join(tmpdir(), 'unstick-')));
  const agentDir = join(home, '.pi/agent');
  const project = join(home, 'shop');
  const companionFile = join(agentDir, 'extensions/unstick.ts');
  await mkdir(join(agentDir, 'agents'), { recursive: true });
  await mkdir(project);
  const save = (name, value) => writeFile(join(agentDir, name), JSON.stringify(value));
  const provider = { baseUrl: model.baseUrl, api: 'openai-completions', apiKey: 'none' };
  await save('models.json', { providers: { test: { ...provider, models: [{ id: 'scripted' }] } } });
  await save('agents/settings.json', { builtInEnabled: true });
  await save('settings.json', {
    defaultProvider: 'test',
    defaultModel: 'scripted',
    extensions: [
      fromApps('context-mode/build/adapters/pi/extension.js'),
      beside('troublemaker.ts'),
    ],
    ...settings,
  });
  if (companion) {
    await mkdir(dirname(companionFile));
    await copyFile(companionSource, companionFile);
  }
  const env = {
    HOME: home,
    PATH: [dirname(appsNode()), process.env.PATH].join(delimiter),
    PI_OFFLINE: '1',
    PI_WEB_SKIP_VERSION_CHECK: '1',
    NEXT_TELEMETRY_DISABLED: '1',
  };
  return { home, agentDir, project, companionFile, env };
}

/** The real pi-web with the real context-mode. Only the model is scripted. */
export async function startPiWeb({ password, ...options } = {}) {
  const model = await startModel();
  const { env, ...paths } = await makeHome(model, options);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const login = password && { authorization: `Basic ${btoa(`pi:${password}`)}` };
  let child;

  async function api(path, body) {
    const response = await fetch(`${origin}/api${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...login },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  async function start() {
    const script = fromApps('@agegr/pi-web/bin/pi-web.js');
    child = spawn(appsNode(), [script, '-p', String(port), '--no-open'], {
      env: { ...env, ...(password && { PI_WEB_PASSWORD: password }) },
      stdio: 'ignore',
    });
    await until('pi-web answers', () => api('/agent/running'), { timeoutMs: 90_000 });
  }

  const command = (id, body) => api(`/agent/${id}`, body);
  const transcript = async (id) =>
    (await api(`/sessions/${id}/context?tail=1000`)).context.messages;
  const isRunning = async (id) => (await api('/agent/running')).runningSessionIds.includes(id);

  await start();
  return {
    ...paths,
    origin,
    port,
    model,
    api,
    command,
    transcript,
    isRunning,
    start,
    kill: () => endTree(child),
    url: (id) => `${origin}/?session=${id}`,
    readSettings: async () => JSON.parse(await readFile(join(paths.agentDir, 'settings.json'))),
    results: async (id) => (await transcript(id)).filter(({ role }) => role === 'toolResult'),

    /** Starts a session whose model plays `turns`, and waits until it has reached the first. */
    async run(prompt, ...turns) {
      model.script(prompt, ...turns);
      const body = { cwd: paths.project, type: 'prompt', message: prompt };
      const { sessionId } = await api('/agent/new', body);
      await until(`the model is asked "${prompt}"`, async () =>
        turns[0]?.calls || turns.length === 0
          ? (await transcript(sessionId)).some(({ role }) => role === 'assistant')
          : model.prompts.some((text) => text.includes(prompt)),
      );
      return sessionId;
    },

    /** Ends whatever still runs, so that the next test has the server to itself. */
    async stopAll() {
      const running = async () => (await api('/agent/running')).runningSessionIds;
      const ids = await running();
      if (ids.length === 0) return;
      const message = `/unstick settle ${ids.join(' ')}`;
      if (existsSync(paths.companionFile))
        await api('/agent/new', { cwd: paths.project, type: 'prompt', message });
      else await Promise.all(ids.map((id) => command(id, { type: 'abort' })));
      await until('nothing runs', async () => (await running()).length === 0);
    },

    async close() {
      await endTree(child);
      await model.close();
      await rm(paths.home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
