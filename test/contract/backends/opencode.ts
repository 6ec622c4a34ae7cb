import { borrowApp } from '../../rig/borrow.ts';
import { calling, hungTool } from '../../rig/opencode/scenes.ts';
import { until } from '../../rig/until.ts';

export default async function start() {
  const app = await borrowApp('opencode');
  const runningCalls = async (id) =>
    (await app.calls(id)).filter(({ state }) => state.status === 'running');
  return {
    origin: app.origin,
    tool: hungTool[0],
    stops: /^POST \/session\/\w+\/abort(\?directory=\S+)?( \{\})?$/,
    accepted: true,
    hang: async (title) => (await calling(app, title, hungTool)).id,
    async hangAgain(id, prompt) {
      app.model.script(prompt, { calls: [hungTool] });
      await app.send(id, prompt);
      await until('the call has begun', async () => (await runningCalls(id)).length > 0);
    },
    async end(id) {
      await app.abort(id);
      await until('the call is closed', async () => (await runningCalls(id)).length === 0);
    },
    isRunning: async (id) => (await app.status(id)) !== 'idle',
    record: app.transcript,
    close: app.close,
  };
}
