import { everyState, neverStarted } from '../../../rig/pentagi/scenes.ts';
import start from '../../backends/pentagi.ts';

/** The stand-in, whose rows can be backdated, so the real thresholds hold. */
export default async function arrange(own) {
  const app = own(await start());
  const flows = everyState(app.world);
  const begun = (title) => app.world.addFlow(title, { ago: 7200 });
  const delegating = begun('Delegating').startTask('Map the lab host', { ago: 7100 });
  delegating.call('pentester', { message: 'Handing over' }, { ago: 7000 });
  const done = delegating.call('terminal', { input: 'id' }, { ago: 5 });
  delegating.run.settle(done, { status: 'finished', result: 'root' });
  const chatting = begun('Chatting');
  chatting
    .addAssistant('Helper', { ago: 1300 })
    .begin('Explain', { ago: 1210 })
    .stream('So', { ago: 1200 });
  const settingUp = neverStarted(app.world, 'Setting up', { ago: 100, container: false });
  return {
    app,
    lengthMs: 5000,
    states: {
      [flows.finished.id]: 'finished',
      [flows.failed.id]: 'failed',
      [flows.ready.id]: 'idle',
      [flows.asking.id]: 'needs-you',
      [flows.slow.id]: 'slow',
      [flows.stuck.id]: 'stuck',
      [flows.running.id]: 'waiting',
      [delegating.id]: 'working',
      [chatting.id]: 'working',
      [settingUp.id]: 'working',
    },
    needs: {
      'GET /api/v1/graphql': 'a# data flows id status subtasks t# updatedAt',
      'GET /api/v1/toolcalls/':
        'args created_at data flow_id id name status task_id toolcalls updated_at',
      'GET /api/v1/msglogs/': 'created_at data flow_id id msglogs type',
      'GET /api/v1/assistantlogs/': 'assistant_id assistantlogs created_at data flow_id type',
    },
  };
}
