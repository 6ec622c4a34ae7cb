import { type Actor, family } from '../../session/snapshot';
import { hasSkipped, hasStopped, type Order, type Plan, type Step } from '../../stop/plan';
import { text } from '../../text';
import { minute, second } from '../../time';
import type { Aids } from '../types';
import type { Client } from './client';
import { type Channel, type Companion, companionOffer } from './companion';
import type { Run } from './run';

const aborts = { agent: 'abort', shell: 'abort_bash', compaction: 'abort_compaction' };
/** pi-web's default `PI_WEB_IDLE_TIMEOUT_MS`. */
const dropMs = 10 * minute;

interface Scene {
  order: Order;
  actor: Actor;
  aids: Aids;
  run?: Run;
  cwd?: string;
  client: Client;
  companion: Companion;
}

/** A session takes commands only while its agent runs: not in a `!` command or a hook before it. */
async function findChannel({ order, run, cwd, companion }: Scene, signal: AbortSignal) {
  const own = run?.state?.isStreaming && (await companion.inSession(order.sessionId, signal));
  return own || companion.beside(cwd, signal);
}

/** A step that applies where the companion can be reached, and sends it `words`. */
function companionStep(
  { companion }: Scene,
  step: Pick<Step, 'id' | 'label'>,
  words: string[],
  find: (signal: AbortSignal) => Promise<Channel | undefined> | Channel | undefined,
): Step {
  let channel: Channel | undefined;
  return {
    ...step,
    deadlineMs: 10 * second,
    verifyMs: 3 * second,
    async applies(signal) {
      channel = await find(signal);
      return channel !== undefined;
    },
    run: async (signal) => channel && companion.send(channel, words, signal),
  };
}

/** Before the abort, because pi takes up a queued prompt even in an aborted run. */
function queueStep({ order, run, aids, client }: Scene): Step {
  const queued = run?.state?.queuedMessages ?? [];
  return {
    id: 'queue',
    label: text('pi_step_queue'),
    deadlineMs: 2 * second,
    applies: () => !run?.state || queued.length > 0,
    async run(signal) {
      // Kept first, in case the answer is lost.
      await aids.handBack(queued);
      const cleared = await client.clearQueue(order.sessionId, signal);
      await aids.handBack(cleared.filter((prompt) => !queued.includes(prompt)));
    },
  };
}

function stopPlan(scene: Scene): Plan {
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
    queueStep(scene),
    {
      id: 'abort',
      label: text('pi_step_abort'),
      // A hung abort never returns. With the companion, one takes a little over its 250 ms grace.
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

function skipPlan(scene: Scene): Plan {
  const { order, actor, client } = scene;
  const owner = family(actor).find(({ calls }) => calls.some(({ id }) => id === order.callId));
  const child = owner?.calls.find(({ id }) => id === order.callId)?.child;
  const words = ['skip', order.callId ?? '', owner?.id ?? order.sessionId];
  return {
    steps: [
      {
        id: 'abort-subagent',
        label: text('pi_step_abort_subagent'),
        deadlineMs: 2 * second,
        verifyMs: second,
        applies: () => child !== undefined,
        run: async (signal) => child && client.abortSubagent(child.id, signal),
      },
      companionStep(scene, { id: 'skip', label: text('pi_step_skip') }, words, (signal) =>
        findChannel(scene, signal),
      ),
    ],
    reached: hasSkipped(order),
    remarks: (outcome) =>
      outcome === 'still-running'
        ? [text('pi_cannot_skip')]
        : outcome === 'settled' && !child
          ? [text('remark_process')]
          : [],
  };
}

const repairPlan = (scene: Scene): Plan => ({
  steps: [
    companionStep(scene, { id: 'repair', label: text('pi_step_repair') }, ['repair'], (signal) =>
      scene.companion.inSession(scene.order.sessionId, signal),
    ),
  ],
  reached: ({ actors: [actor] }) => actor.phase !== 'interrupted',
  done: text('outcome_repaired'),
  remarks: (outcome) => (outcome === 'still-running' ? [text('pi_no_repair')] : []),
});

export function planFor(scene: Scene) {
  const { action } = scene.order;
  if (action === 'stop') return stopPlan(scene);
  if (action === 'skip') return skipPlan(scene);
  if (action === 'repair') return repairPlan(scene);
  throw new Error(`pi-web has no action "${action}"`);
}
