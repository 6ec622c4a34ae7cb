import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { appsDir } from '../../setup/apps-node.js';
import { freePort } from '../loopback.ts';
import { startModel } from '../model.ts';
import { endTree } from '../process-tree.ts';
import { until } from '../until.ts';
import { makeHome } from './home.ts';

function findBinary() {
  const name = `opencode-${process.platform}-${process.arch}`;
  const binary = join(appsDir, 'node_modules', name, 'bin/opencode');
  if (existsSync(binary)) return binary;
  throw new Error(`${name} is not installed. OpenCode is pinned for Linux and macOS only.`);
}

/** The real OpenCode. Only the model is scripted. */
export async function startOpenCode({ password } = {}) {
  const binary = findBinary();
  const model = await startModel();
  const { env, ...paths } = await makeHome(model);
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const login = password && { authorization: `Basic ${btoa(`opencode:${password}`)}` };
  let child;

  async function api(path, { body, directory = paths.project } = {}) {
    const response = await fetch(`${origin}${path}`, {
      method: body ? 'POST' : 'GET',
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

  async function start() {
    child = spawn(binary, ['serve', '--hostname', '127.0.0.1', '--port', String(port)], {
      cwd: paths.home,
      env: { ...env, ...(password && { OPENCODE_SERVER_PASSWORD: password }) },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
    });
    // The port accepts a little earlier, but a request sent then is never answered.
    await until('OpenCode listens', () => output.includes('listening on'), { timeoutMs: 90_000 });
  }

  const transcript = (id) => api(`/session/${id}/message`);
  const parts = async (id) => (await transcript(id)).flatMap((message) => message.parts);
  const send = (id, text) =>
    api(`/session/${id}/prompt_async`, { body: { parts: [{ type: 'text', text }] } });

  async function status(id) {
    const { directory } = await api(`/session/${id}`);
    return (await api('/session/status', { directory }))[id]?.type ?? 'idle';
  }

  /** Starts a session whose model plays `turns`, and waits until it has reached the first. */
  async function runIn(directory, prompt, ...turns) {
    model.script(prompt, ...turns);
    const asked = model.prompts.length;
    const { id } = await api('/session', { directory, body: { title: prompt } });
    await send(id, prompt);
    await until(`the model is asked "${prompt}"`, () => model.prompts.includes(prompt, asked), {
      timeoutMs: 90_000,
    });
    return id;
  }

  await start();
  return {
    ...paths,
    origin,
    port,
    model,
    api,
    send,
    transcript,
    status,
    start,
    runIn,
    run: (prompt, ...turns) => runIn(paths.project, prompt, ...turns),
    kill: () => endTree(child),
    url: (id, at = origin) => `${at}/server/${Buffer.from(at).toString('base64url')}/session/${id}`,
    abort: (id) => api(`/session/${id}/abort`, { body: {} }),
    calls: async (id) => (await parts(id)).filter(({ type }) => type === 'tool'),
    texts: async (id) => (await parts(id)).flatMap(({ text }) => text ?? []),
    requests: async () => [...(await api('/permission')), ...(await api('/question'))],

    async restart() {
      await endTree(child);
      await start();
    },

    async close() {
      await endTree(child);
      await model.close();
      await rm(paths.home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
