import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { appsNode } from '../../setup/apps-node.js';
import { freePort } from '../loopback.ts';
import { withModel } from '../model.ts';
import { runServer } from '../process-tree.ts';
import { run } from '../python.ts';
import { until } from '../until.ts';
import { install } from './install.ts';

const patient = { timeoutMs: 170_000, everyMs: 200 };
const llmAt = (base_url) => ({ model: 'openai/scripted', base_url, api_key: 'none', stream: true });

const requester = (origin, key) =>
  async function api(path, body, method = body ? 'POST' : 'GET') {
    const response = await fetch(`${origin}/api${path}`, {
      method,
      headers: { 'content-type': 'application/json', 'x-session-api-key': key },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };

/** The real agent server, behind the real Agent Canvas. */
export async function launch(model, { basePath = '/' } = {}) {
  const { bin, canvas } = await install();
  const home = await realpath(await mkdtemp(join(tmpdir(), 'unstick-')));
  const project = join(home, 'shop');
  await mkdir(project);
  const [port, apiPort, key] = [await freePort(), await freePort(), randomUUID()];
  const [origin, apiOrigin] = [port, apiPort].map((it) => `http://127.0.0.1:${it}`);
  const env = {
    HOME: home,
    TMUX_TMPDIR: home,
    PATH: [bin, process.env.PATH].join(delimiter),
    // Its events are dated in this zone, and don't say so.
    TZ: 'Asia/Kolkata',
    OH_SESSION_API_KEYS_0: key,
    // Most other values make saving the settings fail.
    OH_SECRET_KEY: 'lab5',
    OH_PERSISTENCE_DIR: join(home, 'state'),
    OH_CONVERSATIONS_PATH: join(home, 'conversations'),
    OH_CONVERSATION_WORKTREE_ROOT: join(home, 'worktrees'),
    OH_EXTRA_PYTHON_PATH: join(canvas, 'tools'),
    OH_ENABLE_VSCODE: 'false',
    OH_PRELOAD_TOOLS: 'false',
    DO_NOT_TRACK: '1',
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
  };
  const options = { cwd: home, env, stdio: 'ignore' };
  const answers = (url) => () =>
    until(`${url} answers`, async () => (await fetch(url)).ok, patient);
  const server = await runServer({
    command: join(bin, 'agent-server'),
    args: ['--host', '127.0.0.1', '--port', `${apiPort}`, '--import-modules', 'canvas_ui_tool'],
    options,
    home,
    ready: answers(`${apiOrigin}/health`),
  });
  const routes = ['/api', '/sockets', '/server_info', '/health'];
  const page = await runServer({
    command: appsNode(),
    args: [
      join(canvas, 'scripts/static-server.mjs'),
      ...['--dir', join(canvas, 'build'), '--host', '127.0.0.1', '--port', `${port}`],
      ...['--disable-telemetry', '--session-api-key', key, '--base-path', basePath],
      ...routes.flatMap((prefix) => ['--route', `${prefix}=${apiOrigin}`]),
    ],
    options,
    home,
    ready: answers(origin),
  });

  const [api, llm] = [requester(origin, key), llmAt(model.baseUrl)];
  const app_preferences = { user_consents_to_analytics: false };
  await api('/settings', { misc_settings_diff: { app_preferences } }, 'PATCH');
  await api('/profiles/scripted', { llm });
  await api('/profiles/scripted/activate', {});

  /** Its terminals live in a tmux server of this home's, which is no child of it. */
  const endTerminals = () =>
    run('env', [`TMUX_TMPDIR=${home}`, 'tmux', '-L', 'openhands', 'kill-server']).catch(() => {});
  async function close() {
    await server.kill();
    await endTerminals();
    await page.close();
  }
  return { ...server, close, home, project, origin, port, key, llm };
}

/** What a test does with an OpenHands that runs. */
export function drive(server, model) {
  const { origin, key, project, llm } = server;
  const api = requester(origin, key);
  const path = (id) => `/conversations/${id}`;
  const status = async (id) => (await api(path(id))).execution_status;
  const messageOf = (text) => ({ role: 'user', content: [{ type: 'text', text }], run: true });
  const events = async (id) => (await api(`${path(id)}/events/search?limit=100`)).items;
  const send = (id, text) => api(`${path(id)}/events`, messageOf(text));
  const interrupt = (id) => api(`${path(id)}/interrupt`, {});

  async function create(title, agent_settings, settings) {
    const { id } = await api('/conversations', {
      agent_settings,
      workspace: { working_dir: project },
      autotitle: false,
      ...settings,
    });
    // Now, since during a call it would wait for the conversation's lock.
    await api(path(id), { title }, 'PATCH');
    return id;
  }

  /** Starts a conversation whose model plays `turns`, and waits until it has reached the first. */
  async function runWith({ agent, ...settings }, prompt, ...turns) {
    model.script(prompt, ...turns);
    const before = model.prompts.length;
    const id = await create(prompt, { llm, tools: [{ name: 'terminal' }], ...agent }, settings);
    await send(id, prompt);
    const wasAsked = () => model.prompts.slice(before).some((text) => text.includes(prompt));
    await until(`the model is asked "${prompt}"`, wasAsked, patient);
    return id;
  }

  return {
    ...server,
    model,
    /** For a backend's own requests, in place of the key that a page would lend. */
    route: ({ url, headers, ...request }, signal) =>
      fetch(url, { ...request, headers: { ...headers, 'x-session-api-key': key }, signal }),
    api,
    status,
    interrupt,
    runWith,
    /** Starts a conversation with the agent of `acp-agent.ts`, which needs no model. */
    async runAcp(prompt) {
      const script = fileURLToPath(new URL('acp-agent.ts', import.meta.url));
      const acp_command = [appsNode(), '--experimental-strip-types', script];
      const id = await create(prompt, { agent_kind: 'acp', acp_server: 'custom', acp_command });
      await send(id, prompt);
      return id;
    },
    approve: (id) => api(`${path(id)}/events/respond_to_confirmation`, { accept: true }),
    isInCall: async (id) =>
      (await events(id)).findLast((it) => it.tool_call_id)?.kind === 'ActionEvent',
    run: (prompt, ...turns) => runWith({}, prompt, ...turns),
    send,
    events,
    isRunning: async (id) => (await status(id)) === 'running',
    url: (id, at = origin) => `${at}${path(id)}`,

    /** Leaves nothing running. A stopped one stays, since deleting it may cost the server a thread for good. */
    async clear() {
      const { items } = await api('/conversations/search?limit=100');
      for (const { id, execution_status: before } of items) {
        // One that is said to wait may be in an approved call, and deleting it would then hang.
        if (['running', 'waiting_for_confirmation'].includes(before)) await interrupt(id);
        if (!['running', 'paused'].includes(await status(id)))
          await api(path(id), undefined, 'DELETE');
      }
    },
  };
}

export const startOpenHands = () => withModel(launch, drive);
