import { borrowApp } from '../../rig/borrow.ts';
import chat from '../../rig/open-webui/chat.ts';
import { until } from '../../rig/until.ts';

export default async function start() {
  const app = await borrowApp('open-webui');
  const hang = { calls: [chat.hungCall] };
  const inCall = (id) => until('the call has begun', async () => (await app.isInCall(id)) && id);
  return {
    origin: app.origin,
    route: app.route,
    tool: chat.hungCall[0],
    stops: /^POST \/api\/tasks\/chat\/[\w-]+\/stop \{\}$/,
    accepted: { status: true },
    hang: async (title) => inCall(await app.run(title, hang)),
    async hangAgain(id, prompt) {
      app.model.script(prompt, hang);
      await app.send(id, prompt);
      await inCall(id);
    },
    end: app.stop,
    isRunning: app.isRunning,
    record: app.chat,
    close: app.close,
  };
}
