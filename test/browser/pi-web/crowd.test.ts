import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, browser, open, setSite } = usePiWeb();
const stuckS = 20;

test('among 30 running sessions a hang and a dialog are found, and no healthy one is flagged', async () => {
  const gate = join(pi.home, 'gate');
  const waitsForGate = bash(`until [ -e ${gate} ]; do date; sleep 1; done`);
  const healthy = [
    Array(60).fill({ ...bash('date +%N'), thinkMs: 6000 }),
    [bash('while sleep 2; do date; done')],
    [{ dripMs: 2000 }],
  ];
  await Promise.all(
    Array.from({ length: 28 }, (_, at) => pi.run(`Healthy ${at}.`, ...healthy[at % 3])),
  );
  const hangs = await pi.run('Hangs', waitsForGate, bash('sleep 3600'));
  const asks = await pi.run('Asks', waitsForGate, { calls: [['asks_first', {}]] });
  const resting = await pi.run('Resting');
  await setSite({ slowS: 12, stuckS });
  await open(resting);
  const popup = await browser.openPage('popup');
  await expect.poll(async () => (await popup.rows()).length).toBeGreaterThanOrEqual(30);

  await writeFile(gate, '');
  const openedAt = Date.now();
  const firstSeen = {};
  async function flagged() {
    for (const { session, state } of await popup.rows()) {
      if (state !== 'working' && state !== 'idle')
        firstSeen[`${session} ${state}`] ??= Date.now() - openedAt;
    }
    return firstSeen;
  }
  await expect.poll(flagged, { timeout: 60_000, interval: 250 }).toHaveProperty([`${hangs} stuck`]);
  expect(Object.keys(firstSeen).filter((key) => !key.startsWith(hangs))).toEqual([
    `${asks} needs-you`,
  ]);
  expect(proxy.commands()).toEqual([]);
}, 170_000);
