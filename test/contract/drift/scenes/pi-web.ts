import { borrowApp } from '../../../rig/borrow.ts';
import { bash } from '../../../rig/pi-web/page.ts';
import { until } from '../../../rig/until.ts';

export default async function arrange(own) {
  const app = own(await borrowApp('pi-web'));
  const begins = await app.run('Begins');
  return {
    app,
    stuckMs: 6000,
    lengthMs: 14_000,
    // More runs than streams, so that some are followed by looks alone.
    states: {
      [begins]: 'working',
      [await app.run('Prints', bash('while sleep 1; do date +%s; done'))]: 'working',
      [await app.run('Hangs', bash('sleep 3600'))]: 'stuck',
      [await app.run('Writes', { dripMs: 200 })]: 'working',
      [await app.run('Asks', { calls: [['asks_first', {}]] })]: 'needs-you',
      [await app.run('Has ended')]: 'idle',
    },
    async during() {
      app.model.script('Go on', { dripMs: 1000 });
      await app.command(begins, { type: 'prompt', message: 'Go on' });
      await until('it runs', () => app.isRunning(begins));
    },
  };
}
