import { borrowApp } from '../../../rig/borrow.ts';
import scenes from '../../../rig/openhands/scenes.ts';
import { until } from '../../../rig/until.ts';

const expected = { Answered: 'idle', Asks: 'needs-you', Hangs: 'slow' };

export default async function arrange(own) {
  const app = own(await borrowApp('openhands'));
  const states = {};
  for (const [title, state] of Object.entries(expected)) {
    const [settings, ...turns] = scenes[title];
    const id = await app.runWith(settings, title, ...turns);
    states[id] = state;
    const isThere = async () => (state === 'idle' ? !(await app.isRunning(id)) : app.isInCall(id));
    await until(`${title} is ${state}`, isThere);
  }

  return { app, states, stuckMs: 6000, lengthMs: 14_000 };
}
