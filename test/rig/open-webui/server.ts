import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, readFile, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../loopback.ts';
import { withModel } from '../model.ts';
import { runServer } from '../process-tree.ts';
import { until } from '../until.ts';
import { install } from './install.ts';

const patient = { timeoutMs: 170_000, everyMs: 200 };
const switchedOff = [
  'OLLAMA_API',
  'PIP_INSTALL_FRONTMATTER_REQUIREMENTS',
  'TITLE_GENERATION',
  'TAGS_GENERATION',
  'FOLLOW_UP_GENERATION',
  'VERSION_UPDATE_CHECK',
  'EVALUATION_ARENA_MODELS',
];

const requester = (origin, token) =>
  async function api(path, body, method = body ? 'POST' : 'GET') {
    const response = await fetch(`${origin}/api${path}`, {
      method,
      headers: { 'content-type': 'application/json', ...(token && { cookie: `token=${token}` }) },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  };

/**
 * The real Open WebUI, with an administrator and the tools of `tools.py`. The options are for trying
 * another release's `command`, or other `settings` such as `REDIS_URL`.
 */
export async function launch(model, { command, settings } = {}) {
  command ??= await install();
  const home = await realpath(await mkdtemp(join(tmpdir(), 'unstick-')));
  await mkdir(join(home, 'data'));
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const env = {
    HOME: home,
    DATA_DIR: join(home, 'data'),
    PATH: process.env.PATH,
    USE_SLIM_DOCKER: 'true',
    ENABLE_TOOL_PERMISSIONS: 'true',
    OFFLINE_MODE: 'true',
    WEBUI_SECRET_KEY: randomUUID(),
    OPENAI_API_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: 'none',
    // Or it looks for Ollama on this machine's well-known ports.
    OLLAMA_BASE_URL: model.baseUrl,
    OLLAMA_BASE_URLS: model.baseUrl,
    ...Object.fromEntries(switchedOff.map((name) => [`ENABLE_${name}`, 'false'])),
    ...settings,
  };
  const answers = async () => (await fetch(`${origin}/health`)).ok;
  const server = await runServer({
    command,
    args: ['serve', '--host', '127.0.0.1', '--port', `${port}`],
    options: { cwd: home, env, stdio: 'ignore' },
    home,
    ready: () => until('Open WebUI answers', answers, patient),
  });

  const account = { name: 'Demo', email: 'demo@example.com', password: randomUUID() };
  const { token } = await requester(origin)('/v1/auths/signup', account);
  const api = requester(origin, token);
  const content = await readFile(new URL('tools.py', import.meta.url), 'utf8');
  await api('/v1/tools/create', { id: 'faults', name: 'Faults', content, meta: {} });
  await api('/v1/users/user/settings/update', { ui: { showChangelog: false, tools: ['faults'] } });
  return { ...server, home, origin, port, token };
}

/** What a test does with an Open WebUI that runs. */
export function drive(server, model) {
  const { origin, token } = server;
  const api = requester(origin, token);
  const chat = (id) => api(`/v1/chats/${id}`);
  const stop = (id) => api(`/tasks/chat/${id}/stop`, {});
  const isRunning = async (id) => (await api(`/tasks/chat/${id}`)).task_ids.length > 0;

  async function reply(id) {
    const { history } = (await chat(id)).chat;
    return history.messages[history.currentId];
  }

  /** Resolves to the chat's id, once the model has been asked. */
  async function send(chat_id, content, more) {
    const [id, before] = [randomUUID(), model.prompts.length];
    const parent_id = chat_id ? (await reply(chat_id)).id : null;
    const prompt = {
      id: randomUUID(),
      role: 'user',
      content,
      parentId: parent_id,
      childrenIds: [id],
    };
    const answer = await api('/chat/completions', {
      ...{ stream: true, model: 'scripted', tool_ids: ['faults'], session_id: 'rig' },
      ...{
        id,
        chat_id,
        parent_id,
        user_message: { ...prompt, timestamp: Math.floor(Date.now() / 1000) },
      },
      ...more,
    });
    const wasAsked = () => model.prompts.slice(before).some((text) => text.includes(content));
    await until(`the model is asked "${content}"`, wasAsked, patient);
    return answer.chat_id;
  }

  async function runWith(more, prompt, ...turns) {
    model.script(prompt, ...turns);
    const id = await send(undefined, prompt, more);
    await api(`/v1/chats/${id}`, { chat: { title: prompt } });
    return id;
  }

  return {
    ...server,
    model,
    /** For a backend's own requests, in place of the browser's cookie. */
    route: ({ url, headers, ...request }, signal) =>
      fetch(url, { ...request, headers: { ...headers, cookie: `token=${token}` }, signal }),
    api,
    chat,
    reply,
    send,
    stop,
    isRunning,
    /** Resolves to the token of a new administrator, who may read the others' chats. */
    async addUser(name) {
      const email = `${randomUUID()}@example.com`;
      const user = { name, email, password: randomUUID(), role: 'admin' };
      return (await api('/v1/auths/add', user)).token;
    },
    runWith,
    isInCall: async (id) => (await reply(id)).output?.some((it) => it.status === 'completed'),
    run: (prompt, ...turns) => runWith({}, prompt, ...turns),
    url: (id, at = origin) => `${at}/c/${id}`,

    /** Leaves the server with no chat. A task that swallowed its cancellation may live on. */
    async clear() {
      for (const { id } of await api('/v1/chats/list')) {
        const stopping = stop(id).catch(() => {});
        await Promise.race([
          stopping,
          until('it ends', async () => !(await isRunning(id)), { timeoutMs: 3000 }).catch(() => {}),
        ]);
      }
      await api('/v1/chats/', undefined, 'DELETE');
    },
  };
}

export const startOpenWebUi = () => withModel(launch, drive);
