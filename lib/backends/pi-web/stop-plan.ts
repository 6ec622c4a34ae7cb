import { family } from '../../session/snapshot';
import { hasStopped, type Plan, type Step } from '../../stop/plan';
import { text } from '../../text';
import { minute, second } from '../../time';
import { type Channel, companionOffer } from './companion';
import { companionStep, findChannel, type Scene } from './steps';

const aborts = { agent: 'abort', shell: 'abort_bash', compaction: 'abort_compaction' };
/** pi-web's default `PI_WEB_IDLE_TIMEOUT_MS`. */
const dropMs = 10 * minute;

/** pi takes up a queued prompt even in an aborted run, and a settle would drop it. */
function queueStep({ order, run, aids, client }: Scene, id: string): Step {
  const queued = () => run?.state?.queuedMessages;
  return {
    id,
    label: text('pi_step_queue'),
    deadlineMs: 2 * second,
    applies: () => queued()?.length !== 0,
    async run(signal) {
      // Kept first, in case the answer is lost.
      const known = queued() ?? [];
      await aids.handBack(known);
      const cleared = await client.clearQueue(order.sessionId, signal);
      await aids.handBack(cleared.filter((prompt) => !known.includes(prompt)));
    },
  };
}

export function stopPlan(scene: Scene): Plan {
  const { order, actor, aids, run, client, companion } = scene;
  const settle = { id: 'settle', label: text('pi_step_settle') };
  const words = [
    'settle',
    ...family(actor)
      .map(({ id }) => id)
      .reverse(),
  ];
  let found: Channel | undefined;
  let installed: Channel | undefined;

  const steps: Step[] = [
    queueStep(scene, 'queue'),
    {
      id: 'abort',
      label: text('pi_step_abort'),
      // A hung abort never returns. With the companion, one takes a little over its 150 ms grace.
      deadlineMs: aids.stopIgnored ? 200 : 500,
      verifyMs: run?.kind === 'agent' ? 100 : 500,
      run: (signal) =>
        client.command(order.sessionId, { type: aborts[run?.kind ?? 'agent'] }, signal),
    },
    companionStep(scene, settle, words, async (signal) => {
      found = await findChannel(scene, signal);
      return found;
    }),
    {
      id: 'linger',
      label: text('pi_step_linger'),
      deadlineMs: second,
      verifyMs: 2 * second,
      applies: () => !found && !aids.stopIgnored,
      run: async () => {},
    },
    {
      id: 'install',
      label: text('pi_step_install'),
      deadlineMs: 30 * second,
      applies: () => !found && !companion.isInstalled,
      consent: {
        explanation: [text('pi_consent'), companionOffer.explanation],
        accept: text('pi_install_and_stop'),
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
    reached: hasStopped(order),
    remarks(outcome, taken) {
      if (outcome === 'settled') {
        const wasForced = found || installed || companion.isInstalled;
        const mayLinger = family(actor).some(({ calls }) =>
          calls.some(({ tool }) => tool !== 'bash'),
        );
        return wasForced && mayLinger ? [text('remark_process')] : [];
      }
      if (outcome !== 'needs-consent' && outcome !== 'still-running') return [];
      const dropAt = new Date(Date.now() + dropMs).toLocaleTimeString([], { timeStyle: 'short' });
      const wasTried = taken.some(({ id }) => id.startsWith('settle'));
      return [...(wasTried ? [text('pi_restart')] : []), text('pi_drops', dropAt)];
    },
  };
}
