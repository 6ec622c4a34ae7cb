import { borrowApp } from '../../../rig/borrow.ts';
import {
  calling,
  hungTool,
  needsPermission,
  printingShell,
  question,
  quotaError,
  silentShell,
  subagent,
} from '../../../rig/opencode-2/scenes.ts';
import { until } from '../../../rig/until.ts';

export default async function arrange(own) {
  const app = own(await borrowApp('opencode-2'));
  const [begins, asksLater] = [await app.run('Begins'), await app.run('Asks later')];
  return {
    app,
    stuckMs: 6000,
    // A model's silence is proven by a heartbeat, which comes every 15 s.
    lengthMs: 24_000,
    states: {
      [await app.run('Has ended')]: 'idle',
      [await app.run('Stalls', { stall: true })]: 'stuck',
      [await calling(app, 'Hangs', hungTool)]: 'stuck',
      [await calling(app, 'Sleeps', ['shell', { ...silentShell[1], timeout: 0 }])]: 'stuck',
      [await calling(app, 'Prints', printingShell)]: 'working',
      [await calling(app, 'Asks', question)]: 'needs-you',
      [await calling(app, 'Delegates', subagent(app, 'Writes', { dripMs: 1000 }))]: 'working',
      [await app.run('Retries', quotaError)]: 'waiting',
      [begins]: 'working',
      [asksLater]: 'needs-you',
    },
    // Only that field tells of a retry that began before watching. Without it, it is a stalled model.
    except: [/^(remove|rename) .*message \$\.data\[\*\]\.retry: waiting shown as stuck$/],
    async during() {
      app.model.script('Go on', { dripMs: 1000 });
      app.model.script('Deploy', { calls: [needsPermission] });
      await Promise.all([app.send(begins, 'Go on'), app.send(asksLater, 'Deploy')]);
      await until(
        'it asks',
        async () => (await app.api(`/session/${asksLater}/permission`)).length,
      );
    },
  };
}
