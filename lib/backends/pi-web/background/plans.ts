import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { delay, second } from '@/lib/model/time';
import { hasSkipped, type Plan, type Step } from '@/lib/watch/actions/plan';
import { type Channel, send } from './channel';
import { Processes } from './leftovers';
import { companionStep, installStep, type PiPlanContext } from './steps';

/** A little over the companion's grace. */
const skipTakesMs = 400;

export function skipPlan(context: PiPlanContext): Plan {
  const { request, actor, client, runs, companion } = context;
  const owner = withSubagents(actor).find(({ calls }) =>
    calls.some(({ id }) => id === request.callId),
  );
  const child = owner?.calls.find(({ id }) => id === request.callId)?.child;
  const ownerId = owner?.id ?? request.sessionId;

  // Only its stream shows that one call of a batch has ended.
  async function lookAtOwner() {
    if (runs.reader(ownerId)?.observedAt === undefined) return;
    await delay(skipTakesMs);
    await runs.reader(ownerId)?.look();
  }

  const steps: Step[] = [
    {
      id: 'abort-subagent',
      label: msg('pi_step_abort_subagent'),
      deadlineMs: 3 * second,
      roundTrips: 5,
      verifyMs: second,
      applies: () => child !== undefined,
      async run(signal) {
        if (child) await client.abortSubagent(child.id, signal);
        await lookAtOwner();
      },
    },
    companionStep(context, { id: 'skip', label: msg('pi_step_skip') }, async (command) => {
      await command(['skip', request.callId ?? '', ownerId]);
      await lookAtOwner();
    }),
  ];
  const processes = new Processes(
    context,
    child ? withSubagents(child).map(({ id }) => id) : [ownerId],
  );
  return {
    steps,
    reached: hasSkipped(request),
    finish: async (signal) => {
      if (context.stepRecord('skip') ?? context.stepRecord('abort-subagent'))
        await processes.read(signal);
    },
    leftovers: () => processes.leftovers,
    remarks(outcome) {
      if (outcome === 'still-running') {
        return [msg(child || companion.isInstalled ? 'pi_cannot_skip' : 'pi_skip_needs_companion')];
      }
      return outcome === 'settled' ? processes.remarks({ mayLinger: !child }) : [];
    },
  };
}

/** The companion repairs only the session that its command is sent in. */
export function repairPlan(context: PiPlanContext): Plan {
  const { request, client, runs, companion } = context;
  const { sessionId } = request;
  let channel: Channel | undefined;
  const findChannel = async (signal: AbortSignal) => {
    channel ??= await companion.inSession(sessionId, signal);
    return channel !== undefined;
  };
  const isAnotherRunning = () => runs.ids().length > 0;

  const steps: Step[] = [
    installStep(context, {
      why: msg('pi_repair_consent'),
      accept: msg('pi_install_and_repair'),
      applies: async (signal) => !(await companion.isOnServer(sessionId, signal)),
    }),
    {
      // For a session that was loaded before the companion came. A reload makes context-mode end
      // the helper process that other sessions' calls run in.
      id: 'reload',
      label: msg('pi_step_reload'),
      deadlineMs: 15 * second,
      applies: async (signal) =>
        companion.isInstalled && !(await findChannel(signal)) && !isAnotherRunning(),
      run: (signal) => client.command(sessionId, { type: 'reload' }, signal),
    },
    {
      id: 'repair',
      label: msg('pi_step_repair'),
      deadlineMs: 15 * second,
      verifyMs: 3 * second,
      repeatable: true,
      applies: findChannel,
      async run(signal) {
        if (channel) await send(client, channel, ['repair'], signal);
      },
    },
  ];
  return {
    steps,
    reached: ({ actors: [actor] }) => actor.phase !== 'interrupted',
    done: msg('outcome_repaired'),
    remarks(outcome) {
      if (outcome !== 'still-running') return [];
      const mustWait = companion.isInstalled && !channel && isAnotherRunning();
      return [...(mustWait ? [msg('pi_repair_later')] : []), msg('pi_no_repair')];
    },
  };
}
