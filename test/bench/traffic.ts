import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { bash } from '../rig/pi-web/page.ts';
import { startPiWeb } from '../rig/pi-web/server.ts';
import { startProxy } from '../rig/proxy.ts';
import { part } from './tools.ts';

const minute = 60_000;
const prints = bash('while sleep 2; do echo tick; done');

export const requests = part(async ({ row, own, browser }) => {
  const pi = await own(startPiWeb());
  const proxy = await own(startProxy(pi.origin));
  const unstick = await browser();
  const id = await pi.run('Idle');
  // A page holds a stream to its session, so ten on one would use up the browser's connections.
  // The other nine show none, and must not remember the last.
  const before = (page) => page.evaluateOnNewDocument(() => localStorage.clear());
  async function open(path) {
    const { page } = await unstick.open(proxy.origin + path, { before });
    await page.waitForNetworkIdle({ concurrency: 1 });
  }
  const count = async () => {
    await delay(7000);
    proxy.reset();
    await delay(minute);
    return { ours: proxy.asked().length, page: proxy.log.length - proxy.asked().length };
  };
  const idleThenRunning = async (prompt) => {
    const idle = await count();
    pi.model.script(prompt, prints);
    await pi.command(id, { type: 'prompt', message: prompt });
    const running = await count();
    await pi.stopAll();
    return { idle, running };
  };

  await open(`/?session=${id}`);
  const one = await idleThenRunning('With one tab');
  for (let tab = 1; tab < 10; tab++) await open('/');
  const ten = await idleThenRunning('With ten tabs');
  for (const [state, most] of [
    ['idle', 12],
    ['running', 24],
  ]) {
    const [a, b] = [one[state], ten[state]];
    const isMet = Math.max(a.ours, b.ours) <= most && b.ours <= a.ours + 1;
    row(
      `Requests a minute, ${state}; 1 tab, 10 tabs`,
      `${a.ours}, ${b.ours}`,
      `the app's own page, 1 tab: ${a.page}`,
      `≤ ${most}, alike`,
      isMet,
    );
  }
});

async function writeSession({ agentDir, project }, length) {
  const id = randomUUID();
  const timestamp = new Date().toISOString();
  const content = [{ type: 'text', text: 'Some words of a conversation. '.repeat(2) }];
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const reply = {
    provider: 'test',
    model: 'scripted',
    api: 'openai-completions',
    stopReason: 'stop',
    usage: { ...cost, totalTokens: 0, cost },
  };
  const entries = Array.from({ length }, (_, at) => ({
    type: 'message',
    id: `e${at}`,
    parentId: at > 0 ? `e${at - 1}` : null,
    timestamp,
    message: {
      role: 'user',
      content,
      timestamp: Date.now() - length + at,
      ...(at % 2 && { role: 'assistant', ...reply }),
    },
  }));
  const folder = join(agentDir, 'sessions', `-${project.replaceAll('/', '-')}--`);
  await mkdir(folder, { recursive: true });
  const lines = [{ type: 'session', version: 3, id, timestamp, cwd: project }, ...entries];
  await writeFile(
    join(folder, `0_${id}.jsonl`),
    lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
  return id;
}

export const bytes = part(async ({ row, own, browser }) => {
  const unstick = await browser();
  const measure = async (length) => {
    const pi = await own(startPiWeb({ settings: { compaction: { enabled: false } } }));
    const proxy = await own(startProxy(pi.origin));
    const id = await writeSession(pi, length);
    pi.model.script('Go on', prints);
    await pi.command(id, { type: 'prompt', message: 'Go on' });
    await (await unstick.open(`${proxy.origin}/?session=${id}`)).reaches('working');
    await delay(minute);
    await unstick.closeTabs();
    await pi.stopAll();
    return proxy.asked().reduce((sum, request) => sum + request.bytes, 0) / 1000;
  };
  const [short, long] = [await measure(50), await measure(5000)];
  row(
    'Bytes in the first minute; 50, 5,000 messages',
    `${short.toFixed(1)} kB, ${long.toFixed(1)} kB`,
    `${Math.round((1000 * (long - short)) / 4950)} bytes more for each message, once`,
  );
});
