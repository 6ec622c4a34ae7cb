import { hasStopped, type Plan, type Step } from '@/lib/background/actions/plan';
import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { minute, second } from '@/lib/model/time';
import { type Channel, companionOffer } from './companion';
import { companionStep, findChannel, type Scene } from './steps';

const aborts = { agent: 'abort', shell: 'abort_bash', compaction: 'abort_compaction' };
/** pi-web's default `PI_WEB_IDLE_TIMEOUT_MS`. */
const dropMs = 10 * minute;

/** pi takes up a queued prompt even in an aborted run, and a settle would drop it. */
function queueStep({ request, run, keepPrompts, client }: Scene, id: string): Step {
  const queued = () => run?.state?.queuedMessages;
  return {
    id,
    label: msg('pi_step_queue'),
    deadlineMs: 2 * second,
    applies: () => queued()?.length !== 0,
    async run(signal) {
      // Kept first, in case the answer is lost.
      const known = queued() ?? [];
      await keepPrompts(known);
      const cleared = await client.clearQueue(request.sessionId, signal);
      await keepPrompts(cleared);
    },
  };
}

export function stopPlan(scene: Scene): Plan {
  const { request, actor, stopIgnored, run, client, companion } = scene;
  const settle = { id: 'settle', label: msg('pi_step_settle') };
  const words = [
    'settle',
    ...withSubagents(actor)
      .map(({ id }) => id)
      .reverse(),
  ];
  let found: Channel | undefined;
  let installed: Channel | undefined;

  const steps: Step[] = [
    queueStep(scene, 'queue'),
    {
      id: 'abort',
      label: msg('pi_step_abort'),
      // A hung abort never returns. With the companion, one takes a little over its 150 ms grace.
      deadlineMs: stopIgnored ? 200 : 500,
      verifyMs: run?.kind === 'agent' ? 100 : 500,
      run: (signal) =>
        client.command(request.sessionId, { type: aborts[run?.kind ?? 'agent'] }, signal),
    },
    companionStep(scene, settle, words, async (signal) => {
      found = await findChannel(scene, signal);
      return found;
    }),
    {
      id: 'linger',
      label: msg('pi_step_linger'),
      deadlineMs: second,
      verifyMs: 2 * second,
      applies: () => !found && !stopIgnored,
      run: async () => {},
    },
    {
      id: 'install',
      label: msg('pi_step_install'),
      deadlineMs: 30 * second,
      applies: () => !found && !companion.isInstalled,
      consent: {
        explanation: [msg('pi_consent'), companionOffer.explanation],
        accept: msg('pi_install_and_stop'),
        source: companionOffer.source,
      },
      async run(signal) {
        installed = await companion.setUp(signal);
      },
    },
    // The user may have queued more while being asked.
    { ...queueStep(scene, 'queue-after-install'), applies: () => installed !== undefined },
    companionStep(scene, { ...settle, id: 'settle-after-install' }, words, () => installed),
  ];

  return {
    steps,
    reached: hasStopped(request),
    remarks(outcome, taken) {
      if (outcome === 'settled') {
        const wasForced = found || installed || companion.isInstalled;
        const mayLinger = withSubagents(actor).some(({ calls }) =>
          calls.some(({ tool }) => tool !== 'bash'),
        );
        return wasForced && mayLinger ? [msg('remark_process')] : [];
      }
      if (outcome !== 'needs-consent' && outcome !== 'still-running') return [];
      const dropAt = new Date(Date.now() + dropMs).toLocaleTimeString([], { timeStyle: 'short' });
      const wasTried = taken.some(({ id }) => id.startsWith('settle'));
      return [...(wasTried ? [msg('pi_restart')] : []), msg('pi_drops', dropAt)];
    },
  };
}
