import { borrowApp } from '../../rig/borrow.ts';
import chat from '../../rig/openhands/chat.ts';
import { until } from '../../rig/until.ts';

export default async function start() {
  const app = await borrowApp('openhands');
  const hang = { calls: [chat.hungCall] };
  const inCall = (id) => until('the call has begun', async () => (await app.isInCall(id)) && id);
  return {
    origin: app.origin,
    route: app.route,
    tool: chat.hungCall[0],
    stops: /^POST \/api\/conversations\/[\w-]+\/interrupt \{\}$/,
    accepted: { success: true },
    hang: async (title) => inCall(await app.run(title, hang)),
    async hangAgain(id, prompt) {
      app.model.script(prompt, hang);
      await app.send(id, prompt);
      await inCall(id);
    },
    end: app.interrupt,
    isRunning: app.isRunning,
    record: app.events,
    close: app.close,
  };
}
