import { borrowApp } from '../../../rig/borrow.ts';
import {
  calling,
  hungTool,
  needsPermission,
  question,
  quotaError,
  subagent,
} from '../../../rig/opencode/scenes.ts';
import { until } from '../../../rig/until.ts';

export const prints = ['bash', { command: 'while sleep 1; do date +%s; done' }];

export default async function arrange(own) {
  const app = own(await borrowApp('opencode'));
  const inCall = async (prompt, call) => (await calling(app, prompt, call)).id;
  const [begins, asksLater] = [await app.run('Begins'), await app.run('Asks later')];
  return {
    app,
    stuckMs: 6000,
    // A model's silence is proven by a heartbeat, which comes every 10 s.
    lengthMs: 20_000,
    states: {
      [await app.run('Has ended')]: 'idle',
      [await app.run('Stalls', { stall: true })]: 'stuck',
      [await inCall('Hangs', hungTool)]: 'stuck',
      [await inCall('Prints', prints)]: 'working',
      [await inCall('Asks', question)]: 'needs-you',
      [await inCall('Delegates', subagent(app, 'Writes', { dripMs: 1000 }))]: 'working',
      [await app.run('Retries', quotaError)]: 'waiting',
      [begins]: 'working',
      [asksLater]: 'needs-you',
    },
    needs: {
      'GET /session/*': 'directory id',
      'GET /session/status': 'type',
      'GET /session/*/message':
        'created id info messageID parts role sessionID start state status time tool type',
    },
    async during() {
      app.model.script('Go on', { dripMs: 1000 });
      app.model.script('Deploy', { calls: [needsPermission] });
      await Promise.all([app.send(begins, 'Go on'), app.send(asksLater, 'Deploy')]);
      await until('both ask', async () => (await app.requests(app.project)).length === 2);
    },
  };
}
