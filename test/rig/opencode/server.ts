import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { appsDir } from '../../setup/apps-node.js';
import { freePort } from '../loopback.ts';
import { withModel } from '../model.ts';
import { runServer } from '../process-tree.ts';
import { until } from '../until.ts';
import { makeHome } from './home.ts';

const name = `opencode-${process.platform}-${process.arch}`;

/** Any release but the pinned one is installed when a test first asks for it. */
async function installRelease(release) {
  const prefix = join(appsDir, 'node_modules/.cache', `opencode-${release}`);
  const binary = join(prefix, 'node_modules', name, 'bin/opencode');
  if (!existsSync(binary)) {
    const args = ['install', '--ignore-scripts', '--prefix', prefix, `${name}@${release}`];
    await promisify(execFile)('npm', args);
  }
  return binary;
}

function findBinary() {
  const binary = join(appsDir, 'node_modules', name, 'bin/opencode');
  if (existsSync(binary)) return binary;
  throw new Error(`${name} is not installed. OpenCode is pinned for Linux and macOS only.`);
}

/** The port accepts a little earlier, but a request sent then is never answered. */
function listens(child) {
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  return until('OpenCode listens', () => output.includes('listening on'), { timeoutMs: 90_000 });
}

/** The real OpenCode. */
export async function launch(model, { password, release = process.env.OPENCODE_RELEASE }) {
  const command = release ? await installRelease(release) : findBinary();
  const isOlder = /^1\.1[5-7]\./.test(release);
  const { env, ...paths } = await makeHome(model, isOlder);
  const port = await freePort();
  const server = await runServer({
    command,
    args: ['serve', '--hostname', '127.0.0.1', '--port', String(port)],
    options: {
      cwd: paths.home,
      env: { ...env, ...(password && { OPENCODE_SERVER_PASSWORD: password }) },
      stdio: ['ignore', 'pipe', 'ignore'],
    },
    home: paths.home,
    ready: listens,
  });
  return { ...paths, ...server, origin: `http://127.0.0.1:${port}`, port, isOlder };
}

/** What a test does with an OpenCode that runs. */
export function drive(server, model, { password }) {
  const { origin, project, otherProject, isOlder } = server;
  const encode = (text) => Buffer.from(text).toString('base64url');
  const login = password && { authorization: `Basic ${btoa(`opencode:${password}`)}` };

  async function api(path, { body, method = body ? 'POST' : 'GET', directory = project } = {}) {
    const response = await fetch(`${origin}${path}`, {
      method,
      headers: {
        'content-type': 'application/json',
        'x-opencode-directory': encodeURIComponent(directory),
        ...login,
      },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }

  const transcript = (id) => api(`/session/${id}/message`);
  const parts = async (id) => (await transcript(id)).flatMap((message) => message.parts);
  const send = (id, text, directory) =>
    api(`/session/${id}/prompt_async`, { body: { parts: [{ type: 'text', text }] }, directory });

  async function status(id) {
    const { directory } = await api(`/session/${id}`);
    return (await api('/session/status', { directory }))[id]?.type ?? 'idle';
  }

  /** Starts a session whose model plays `turns`, and waits until it has reached the first. */
  async function runIn(directory, prompt, ...turns) {
    model.script(prompt, ...turns);
    const asked = model.prompts.length;
    const { id } = await api('/session', { directory, body: { title: prompt } });
    await send(id, prompt, directory);
    await until(`the model is asked "${prompt}"`, () => model.prompts.includes(prompt, asked), {
      timeoutMs: 90_000,
    });
    return id;
  }

  const abort = (id, directory) => api(`/session/${id}/abort`, { body: {}, directory });
  const requests = async (directory) => [
    ...(await api('/permission', { directory })),
    ...(await api('/question', { directory })),
  ];

  async function clear(directory) {
    const sessions = await api('/session', { directory });
    if (sessions.length === 0) return;
    for (const id of Object.keys(await api('/session/status', { directory })))
      await abort(id, directory);
    for (const { id, parentID } of sessions) {
      if (!parentID) await api(`/session/${id}`, { method: 'DELETE', directory });
    }
    // These outlive their sessions, but not the directory's instance.
    const isMcpDown = (await api('/mcp', { directory }))['order-db'].status !== 'connected';
    if (isMcpDown || (await requests(directory)).length > 0) {
      await api('/instance/dispose', { method: 'POST', directory });
    }
  }

  return {
    ...server,
    model,
    api,
    send,
    transcript,
    status,
    abort,
    requests,
    runIn,
    run: (prompt, ...turns) => runIn(project, prompt, ...turns),
    url: (id, at = origin, directory = project) =>
      `${at}/${isOlder ? encode(directory) : `server/${encode(at)}`}/session/${id}`,
    calls: async (id) => (await parts(id)).filter(({ type }) => type === 'tool'),
    texts: async (id) => (await parts(id)).flatMap(({ text }) => text ?? []),

    async restart() {
      await server.kill();
      await server.start();
    },

    /** Leaves the server as it was launched, with no session. */
    async clear() {
      for (const directory of [project, otherProject]) await clear(directory);
    },
  };
}

export const startOpenCode = (options) => withModel(launch, drive, options);
