import { describe, expect, test } from 'vitest';
import * as api from '@/lib/backends/pi-web/background';
import { detached, inContextMode, marked } from '../rig/pi-web/processes.ts';
import { useApp } from '../rig/suite.ts';
import { connect } from './connect.ts';
import { act, keys, names, runsDeaf, testProcesses } from './process-scenes.ts';

describe('by ps, with every environment hidden', () => testProcesses('as on macOS'));

describe('with the last release of the companion', () => {
  const pi = useApp('pi-web', { companion: 2 });

  test('after an update, a stop reaches calls from before it, and spares their daemons', async () => {
    const [daemon, inHelper, bystander, untagged] = [1, 2, 3, 4].map(() => marked(pi));
    const ids = [
      await pi.run('Serves', inContextMode(`${detached(daemon.command)}; ${inHelper.command}`)),
      await pi.run('Bystander', inContextMode(bystander.command)),
      await pi.run('Untagged', { calls: [runsDeaf(untagged)] }),
    ];
    for (const process of [daemon, inHelper, bystander, untagged]) await process.begins();
    let companion;
    const link = await connect({ connect: (host) => ({ companion } = api.connect(host)) }, pi);
    await companion.install();

    const sure = await act(link, 'stop', ids[0]);
    expect([keys(sure), names(sure)]).toEqual([
      ['pi_ended_one', 'pi_processes_detached'],
      [daemon.name],
    ]);
    expect([daemon, inHelper, bystander].map((it) => it.isAlive())).toEqual([true, false, true]);

    const doubtful = await act(link, 'stop', ids[2]);
    expect([keys(doubtful), untagged.isAlive()]).toEqual([['pi_processes_likely'], true]);
    expect(names(doubtful)).toEqual([expect.stringContaining(untagged.name)]);
    await act(link, 'end', ids[2], { targets: [doubtful.leftovers[0].id] });
    expect(untagged.isAlive()).toBe(false);
  });
});
