import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { appsDir } from '../../setup/apps-node.js';
import { freePort } from '../loopback.ts';
import { withModel } from '../model.ts';
import { runServer } from '../process-tree.ts';
import { until } from '../until.ts';
import { makeHome } from './home.ts';

const patient = { timeoutMs: 90_000 };
const loginOf = (password) => ({ authorization: `Basic ${btoa(`opencode:${password}`)}` });

/** The real OpenCode 2. It always has a password. */
export async function launch(model) {
  const name = `@opencode/cli-${process.platform}-${process.arch}`;
  const command = join(appsDir, 'node_modules', name, 'bin/opencode');
  if (!existsSync(command)) {
    throw new Error(`${name} is not installed. OpenCode is pinned for Linux and macOS only.`);
  }
  const { env, ...paths } = await makeHome(model);
  const [port, password] = [await freePort(), randomUUID()];
  const origin = `http://127.0.0.1:${port}`;
  async function answers() {
    const signal = AbortSignal.timeout(2000);
    return (await fetch(`${origin}/api/session/active`, { headers: loginOf(password), signal })).ok;
  }
  const server = await runServer({
    command,
    args: ['serve', '--hostname', '127.0.0.1', '--port', String(port)],
    options: { cwd: paths.home, env: { ...env, OPENCODE_PASSWORD: password }, stdio: 'ignore' },
    home: paths.home,
    ready: () => until('OpenCode answers', answers, patient),
  });
  return { ...paths, ...server, origin, port, password };
}

/** What a test does with an OpenCode 2 that runs. */
export function drive(server, model) {
  const { origin, project } = server;
  const login = loginOf(server.password);

  async function api(path, { body, method = body ? 'POST' : 'GET', directory = project } = {}) {
    const headers = { ...login, 'x-opencode-directory': encodeURIComponent(directory) };
    const response = await fetch(`${origin}/api${path}`, {
      method,
      headers: { ...headers, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    const answer = JSON.parse(text || '{}');
    return answer.data ?? answer;
  }

  /** Oldest first. */
  const transcript = async (id) => (await api(`/session/${id}/message?limit=200`)).reverse();
  const content = async (id) => (await transcript(id)).flatMap((one) => one.content ?? []);
  const send = (id, text, more) => api(`/session/${id}/prompt`, { body: { text, ...more } });
  const interrupt = (id) => api(`/session/${id}/interrupt`, { method: 'POST' });
  const active = async () => Object.keys(await api('/session/active'));

  /** A directory's MCP servers connect only after it is loaded, and a run doesn't wait for them. */
  const load = (directory) =>
    until(
      'the MCP servers are connected',
      async () => {
        const servers = await api('/mcp', { directory });
        return servers.length > 0 && servers.every(({ status }) => status.status === 'connected');
      },
      patient,
    );

  /** Starts a session whose model plays `turns`, and waits until it has reached the first. */
  async function runIn(directory, prompt, ...turns) {
    await load(directory);
    model.script(prompt, ...turns);
    const before = model.prompts.length;
    const { id } = await api('/session', { body: { title: prompt, location: { directory } } });
    await send(id, prompt);
    const wasAsked = () => model.prompts.slice(before).some((text) => text.includes(prompt));
    await until(`the model is asked "${prompt}"`, wasAsked, patient);
    return id;
  }

  return {
    ...server,
    model,
    /** For a backend's own requests, in place of the credential that a page would lend. */
    route: ({ url, headers, ...request }, signal) =>
      fetch(url, { ...request, headers: { ...headers, ...login }, signal }),
    api,
    send,
    interrupt,
    transcript,
    runIn,
    run: (prompt, ...turns) => runIn(project, prompt, ...turns),
    isRunning: async (id) => (await active()).includes(id),
    calls: async (id) => (await content(id)).filter(({ type }) => type === 'tool'),
    texts: async (id) => (await content(id)).flatMap(({ text }) => text ?? []),
    inbox: async (id) => (await api(`/session/${id}/inbox`)).map(({ payload }) => payload.text),
    children: async (id) => (await api(`/session?parentID=${id}`)).map((child) => child.id),
    url: (id, at = origin) => `${at}/server/${Buffer.from(at).toString('base64url')}/session/${id}`,

    /** What `opencode pair` prints: opened once, it signs the browser in with a cookie. */
    async pairingUrl(at = origin) {
      return `${at}/auth/connect/${(await api('/pair', { body: {} })).code}`;
    },

    async restart() {
      await server.kill();
      await server.start();
    },

    /** Leaves the server as it was launched, with no session. */
    async clear() {
      const sessions = await api('/session');
      for (const directory of new Set(sessions.map(({ location }) => location.directory))) {
        for (const { id } of await api('/shell', { directory })) {
          await api(`/shell/${id}`, { method: 'DELETE', directory });
        }
      }
      for (const { id } of sessions.filter(({ parentID }) => !parentID)) {
        await api(`/session/${id}`, { method: 'DELETE' });
      }
      await until('nothing runs', async () => (await active()).length === 0);
    },
  };
}

export const startOpenCode = () => withModel(launch, drive);
