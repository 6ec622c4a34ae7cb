import { borrowApp } from '../../rig/borrow.ts';
import { until } from '../../rig/until.ts';

const sleeps = { calls: [['bash', { command: 'sleep 3600' }]] };

export default async function start(options?) {
  const pi = await borrowApp('pi-web', options);
  return {
    origin: pi.origin,
    tool: 'bash',
    stops: /^POST \/api\/agent\/[\w-]+ \{"type":"(abort|clear_queue|get_commands|get_state)"\}$/,
    accepted: { success: true, data: { commands: [], steering: [], followUp: [] } },
    hang: (title) => pi.run(title, sleeps),
    async hangAgain(id, message) {
      const { length } = await pi.transcript(id);
      pi.model.script(message, sleeps);
      await pi.command(id, { type: 'prompt', message });
      await until('the call is made', async () => (await pi.transcript(id)).length > length + 1);
    },
    end: (id) => pi.command(id, { type: 'abort' }),
    isRunning: pi.isRunning,
    record: pi.transcript,
    close: pi.close,
  };
}
