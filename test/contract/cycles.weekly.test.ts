import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listByProc } from '@/companion/process-table.ts';
import * as api from '@/lib/backends/pi-web/background';
import { hungScript } from '../rig/pi-web/page.ts';
import { startPiWeb } from '../rig/pi-web/server.ts';
import { use } from '../rig/suite.ts';
import { until } from '../rig/until.ts';
import { connect, stopRequest } from './connect.ts';

const sessions = 4;
const cyclesEach = 50;
const pi = use(() => startPiWeb({ companion: true, settings: { compaction: { enabled: false } } }));

const bash = (command) => ['bash', { command }];
const hangsOf = (gate) => [
  [['never_returns', {}]],
  [bash('echo sibling'), ['never_returns', {}]],
  [['returns_late', { gate }]],
  [bash('sleep 3600')],
  [bash('echo sibling'), bash('echo hang after')],
  [['never_returns', {}], ['never_returns', {}], bash('sleep 3600')],
  [hungScript],
  [bash('(setsid sleep 3600 &); sleep 3600')],
  [['runs_deaf', { command: 'trap "" TERM; sleep 3600' }]],
];

async function hangAndStop(link, id, cycle) {
  const prompt = `Cycle ${cycle} of ${id}.`;
  const gate = join(pi.home, prompt);
  const hangs = hangsOf(gate);
  const calls = hangs[cycle % hangs.length];
  pi.model.script(prompt, { calls });
  await pi.command(id, { type: 'prompt', message: prompt });
  const session = await until(`"${prompt}" hangs`, async () => {
    await link.readAll([]);
    const seen = await link.readFresh(id);
    return seen.actors[0].calls.length > 0 && seen;
  });
  const receipt = await link.stop(stopRequest(session));
  expect(receipt.outcome, JSON.stringify(receipt)).toBe('settled');
  await writeFile(gate, '');
  return calls.length;
}

async function entriesOnDisk(id) {
  const { path } = (await pi.api('/sessions')).sessions.find((session) => session.id === id);
  const lines = (await readFile(path, 'utf8')).trimEnd().split('\n');
  return lines.slice(1).map((line) => JSON.parse(line));
}

test('200 hangs and stops leave sound transcripts, one result a call, and no process', {
  timeout: 900_000,
}, async () => {
  const link = await connect(api, pi);
  const cycleThrough = async (_, index) => {
    const id = await pi.run(`Session ${index}`);
    await until('the first turn ends', async () => !(await pi.isRunning(id)));
    let calls = 0;
    for (let cycle = 0; cycle < cyclesEach; cycle++) calls += await hangAndStop(link, id, cycle);
    return { id, calls };
  };

  for (const { id, calls } of await Promise.all(Array.from({ length: sessions }, cycleThrough))) {
    const entries = await entriesOnDisk(id);
    const unbrokenLine = [null, ...entries.slice(0, -1).map((entry) => entry.id)];
    expect(entries.map(({ parentId }) => parentId)).toEqual(unbrokenLine);

    const messages = entries.flatMap(({ message }) => message ?? []);
    const made = messages.flatMap(({ role, content }) =>
      role === 'assistant' ? content.filter(({ type }) => type === 'toolCall') : [],
    );
    expect(made).toHaveLength(calls);
    expect(messages.flatMap(({ toolCallId }) => toolCallId ?? [])).toEqual(
      made.map((call) => call.id),
    );
    expect(JSON.stringify(messages)).not.toContain('the late result');
  }
  const ofThisServer = listByProc().filter(({ context }) => context().includes(pi.home));
  expect(ofThisServer.map(({ name }) => name).filter((name) => /sh$|sleep/.test(name))).toEqual([]);
});
