import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleCompanion } from '../../../modules/companion.ts';
import { appsDir, appsNode } from '../../setup/apps-node.js';
import { freePort } from '../loopback.ts';
import { withModel } from '../model.ts';
import { runServer } from '../process-tree.ts';
import { until } from '../until.ts';
import { binIn } from './mac-ps.ts';

const fromApps = (path) => join(appsDir, 'node_modules', path);
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
export const troublemaker = beside('troublemaker.ts');
export const companionSource = await bundleCompanion(beside('../../..'));

export const companionOfVersion = (version) =>
  companionSource.replace(/\bversion = \d+;/, `version = ${version};`);

/** By the value of the option `companion`. */
const sources = {
  true: companionSource,
  // Unstick then reads each session by itself, as with no companion, but every hang can be ended.
  'without feed': companionSource.replace('carrierId = "unstick"', 'carrierId = "elsewhere"'),
  // It then reads processes from `ps`, which a test may replace.
  'as on macOS': companionSource.replace('process.platform', '"darwin"'),
  2: readFileSync(beside('../../fixtures/release-ed3cef5/companion.ts.txt'), 'utf8'),
};

async function installCompanion(file, companion) {
  await mkdir(dirname(file));
  await writeFile(file, sources[companion]);
}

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
  // A usual reply costs $0.01.
  const models = [
    { id: 'scripted', cost: { input: 10, output: 10, cacheRead: 0, cacheWrite: 0 } },
    { id: 'other' },
  ];
  await save('models.json', { providers: { test: { ...provider, models } } });
  await save('agents/settings.json', { builtInEnabled: true });
  await save('settings.json', {
    defaultProvider: 'test',
    defaultModel: 'scripted',
    extensions: [fromApps('context-mode/build/adapters/pi/extension.js'), troublemaker],
    ...settings,
  });
  if (companion) await installCompanion(companionFile, companion);
  const env = {
    HOME: home,
    PATH: [binIn(home), dirname(appsNode()), process.env.PATH].join(delimiter),
    PI_OFFLINE: '1',
    PI_WEB_SKIP_VERSION_CHECK: '1',
    NEXT_TELEMETRY_DISABLED: '1',
  };
  return { home, agentDir, project, companionFile, env };
}

const loginFor = (password) => password && { authorization: `Basic ${btoa(`pi:${password}`)}` };

/** The real pi-web with the real context-mode. */
export async function launch(model, { password, ...options }) {
  const { env, ...paths } = await makeHome(model, options);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const answers = async () =>
    (await fetch(`${origin}/api/agent/running`, { headers: loginFor(password) })).ok;
  const server = await runServer({
    command: appsNode(),
    args: [fromApps('@agegr/pi-web/bin/pi-web.js'), '-p', String(port), '--no-open'],
    options: { env: { ...env, ...(password && { PI_WEB_PASSWORD: password }) }, stdio: 'ignore' },
    home: paths.home,
    ready: () => until('pi-web answers', answers, { timeoutMs: 90_000 }),
  });
  return { ...paths, ...server, origin, port };
}

/** What a test does with a pi-web that runs. */
export function drive(server, model, { password, companion }) {
  const { origin, companionFile } = server;

  async function api(path, body, method = body ? 'POST' : 'GET') {
    const response = await fetch(`${origin}/api${path}`, {
      method,
      headers: { 'content-type': 'application/json', ...loginFor(password) },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  const command = (id, body) => api(`/agent/${id}`, body);
  const transcript = async (id) =>
    (await api(`/sessions/${id}/context?tail=1000`)).context.messages;
  const running = async () => (await api('/agent/running')).runningSessionIds;

  /** Ends whatever still runs. */
  async function stopAll() {
    const ids = await running();
    if (ids.length === 0) return;
    const nothingRuns = (options) =>
      until('nothing runs', async () => (await running()).length === 0, options);
    if (existsSync(companionFile)) {
      const message = `/unstick settle ${ids.join(' ')}`;
      await api('/agent/new', { cwd: server.project, type: 'prompt', message });
      return nothingRuns();
    }
    // With no companion, the abort of a call that ignores it is never answered.
    for (const id of ids) command(id, { type: 'abort' }).catch(() => {});
    await nothingRuns({ timeoutMs: 5000 }).catch(async () => {
      await server.kill();
      await server.start();
    });
  }

  const isCompanionAsLaunched = () =>
    companion
      ? existsSync(companionFile) && readFileSync(companionFile, 'utf8') === sources[companion]
      : !existsSync(dirname(companionFile));

  /** A companion that was loaded stays in the server's memory, so this takes a restart. */
  async function restoreCompanion() {
    await server.kill();
    await rm(dirname(companionFile), { recursive: true, force: true });
    await rm(join(server.agentDir, 'unstick.json'), { force: true });
    if (companion) await installCompanion(companionFile, companion);
    await server.start();
  }

  return {
    ...server,
    model,
    api,
    command,
    transcript,
    stopAll,
    isRunning: async (id) => (await running()).includes(id),
    url: (id) => `${origin}/?session=${id}`,
    readSettings: async () => JSON.parse(await readFile(join(server.agentDir, 'settings.json'))),
    results: async (id) => (await transcript(id)).filter(({ role }) => role === 'toolResult'),

    /** Starts a session whose model plays `turns`, and waits until it has reached the first. */
    async run(prompt, ...turns) {
      model.script(prompt, ...turns);
      const body = { cwd: server.project, type: 'prompt', message: prompt };
      const { sessionId } = await api('/agent/new', body);
      await until(`the model is asked "${prompt}"`, async () =>
        (turns[0]?.calls && !turns[0].thinkMs) || turns.length === 0
          ? (await transcript(sessionId)).some(({ role }) => role === 'assistant')
          : model.prompts.some((text) => text.includes(prompt)),
      );
      return sessionId;
    },

    /** Leaves the server as it was launched, with no session. */
    async clear() {
      if (isCompanionAsLaunched()) await stopAll();
      else await restoreCompanion();
      const scratch = (await readdir(server.home)).filter((name) => name.startsWith('pi-cwd'));
      for (const name of scratch) await rm(join(server.home, name), { recursive: true });
      for (const name of await readdir(server.project))
        await rm(join(server.project, name), { recursive: true });
      await until('no session is left', async () => {
        const { sessions } = await api('/sessions');
        for (const { id } of sessions) await api(`/sessions/${id}`, undefined, 'DELETE');
        return sessions.length === 0;
      });
      // context-mode starts a helper for each session, and ends only the newest. Each of the others
      // would run `ps` every second for as long as the server lives.
      await server.endBelow('context-mode/server.bundle');
    },
  };
}

export const startPiWeb = (options) => withModel(launch, drive, options);
