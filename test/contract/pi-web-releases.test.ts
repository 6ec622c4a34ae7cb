import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { bash } from '../rig/pi-web/page.ts';
import { releases } from '../rig/pi-web/releases.ts';
import { useApp } from '../rig/suite.ts';
import { connect } from './connect.ts';
import { installAndSkip, keysOf, serveAs } from './pi-web-releases.ts';

const pi = useApp('pi-web');

test('0.12: Install and stop hands the queue back, and Skip call then works', () =>
  installAndSkip(pi, '0.12'));

test.each(Object.keys(releases))('%s: a finished sibling has no limit to pass', async (name) => {
  const proxy = await serveAs(pi, name);
  const gate = join(pi.home, 'gate');
  const command = `until [ -e ${gate} ]; do sleep 0.05; done`;
  const id = await pi.run('Batch', {
    calls: [['bash', { command, timeout: 600 }], bash('sleep 3600').calls[0]],
  });
  const callsOf = (session) => session.actors[0].calls.map((call) => call.timeoutMs);
  const link = await connect(api, proxy);
  expect(callsOf(await link.read(id))).toHaveLength(2);
  await writeFile(gate, '');
  await expect.poll(async () => callsOf(await link.read(id))).toEqual([undefined]);
  expect(callsOf(await link.inspect(id))).toEqual([undefined]);

  const late = await (await connect(api, proxy)).read(id);
  expect([callsOf(late), keysOf(late.actors[0].notes)]).toEqual(
    name === '0.8.6'
      ? [
          [undefined, undefined],
          ['pi_output_hidden', 'pi_batch_in_doubt'],
        ]
      : [[undefined], []],
  );
});
