import { borrowApp } from '../../../rig/borrow.ts';
import scenes from '../../../rig/open-webui/scenes.ts';
import { until } from '../../../rig/until.ts';

const expected = { Answered: 'idle', Hangs: 'stuck', Asks: 'needs-you' };

export default async function arrange(own) {
  const app = own(await borrowApp('open-webui'));
  const states = {};
  for (const [title, state] of Object.entries(expected)) {
    const [settings, ...turns] = scenes[title];
    const id = await app.runWith(settings, title, ...turns);
    states[id] = state;
    const isThere = async () =>
      state === 'idle' ? !(await app.isRunning(id)) : state !== 'stuck' || app.isInCall(id);
    await until(`${title} is ${state}`, isThere);
  }
  states[await app.run('Writes', { dripMs: 200 })] = 'working';
  // Without its output, a reply that asks is just like one that a crash left behind.
  const except = [/\.messages\[\*\]\.output: needs-you shown as/];
  return { app, states, except, stuckMs: 6000, lengthMs: 14_000 };
}
