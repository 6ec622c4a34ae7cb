import { neverReturns } from '../rig/pi-web/page.ts';
import { startPiWeb } from '../rig/pi-web/server.ts';
import { part } from './tools.ts';

async function usedMb(session) {
  await session.send('HeapProfiler.collectGarbage');
  return (await session.send('Runtime.getHeapUsage')).usedSize / 1e6;
}

/** Moves between a running session and an idle one. Only the address changes, so the app does no work. */
async function navigate(ids, count) {
  for (let step = 1; step <= count; step++) {
    history.replaceState(history.state, '', `?session=${ids[step % 2]}`);
    document.documentElement.title = String(step);
    const overlay = document.querySelector('unstick-overlay');
    while (overlay && (overlay.dataset.state === 'idle') !== (step % 2 === 1)) {
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
  }
}

export const heap = part(async ({ row, own, browser }) => {
  const pi = await own(startPiWeb());
  const ids = [await pi.run('Running', neverReturns), await pi.run('Idle')];
  const visit = async (where) => {
    const tab = await where.open(pi.url(ids[0]));
    await tab.page.waitForNetworkIdle({ concurrency: 1 });
    const session = await tab.page.createCDPSession();
    return {
      used: () => usedMb(session),
      async go(count) {
        for (let done = 0; done < count; done += 100) await tab.page.evaluate(navigate, ids, 100);
      },
    };
  };
  const unstick = await browser();
  const [bare, ours] = [await visit(await browser({ installs: false })), await visit(unstick)];
  const worker = await (
    await unstick.driver.waitForTarget((target) => target.type() === 'service_worker')
  ).createCDPSession();
  const after = async (count) => {
    await Promise.all([bare.go(count), ours.go(count)]);
    return (await ours.used()) - (await bare.used()) + (await usedMb(worker));
  };
  const [early, midway, late] = [await after(100), await after(400), await after(500)];
  row(
    'Heap, page and worker, after 1,000 navigations',
    `${late.toFixed(1)} MB`,
    `after 100: ${early.toFixed(1)} MB; after 500: ${midway.toFixed(1)} MB`,
    'within 1 MB, ≤ 10 MB',
    late <= 10 && late - early <= 1,
  );
});
