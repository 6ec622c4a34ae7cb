import { borrowApp } from '../../rig/borrow.ts';
import { calling, hungTool, outcomes } from '../../rig/opencode-2/scenes.ts';
import { until } from '../../rig/until.ts';

export default async function start() {
  const app = await borrowApp('opencode-2');
  return {
    origin: app.origin,
    route: app.route,
    tool: hungTool[0],
    stops: /^POST \/api\/session\/\w+\/interrupt$/,
    accepted: { interrupted: true },
    hang: (title) => calling(app, title, hungTool),
    async hangAgain(id, prompt) {
      app.model.script(prompt, { calls: [hungTool] });
      await app.send(id, prompt);
      await until('the call has begun', async () => (await outcomes(app, id)).includes('running'));
    },
    end: app.interrupt,
    isRunning: app.isRunning,
    record: app.transcript,
    close: app.close,
  };
}
