import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { delay, second } from '@/lib/model/time';
import { hasSkipped, type Plan, type Step } from '@/lib/watch/actions/plan';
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
    companionStep(context, {
      id: 'skip',
      label: msg('pi_step_skip'),
      async run(signal) {
        await companion.command(['skip', request.callId ?? '', ownerId], signal);
        await lookAtOwner();
      },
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
        return [msg(child || companion.isOwn ? 'pi_cannot_skip' : 'pi_skip_needs_companion')];
      }
      return outcome === 'settled' ? processes.remarks({ mayLinger: !child }) : [];
    },
  };
}

export function repairPlan(context: PiPlanContext): Plan {
  const { request, client, companion } = context;
  const repair = (id: string) =>
    companionStep(context, {
      id,
      label: msg('pi_step_repair'),
      repeatable: true,
      async run(signal) {
        // The companion knows only loaded sessions, and any command loads one.
        await client.askState(request.sessionId, signal);
        await companion.command(['repair', request.sessionId], signal);
      },
    });
  return {
    steps: [repair('repair'), installStep(context, 'repair'), repair('repair-after-install')],
    reached: ({ actors: [actor] }) => actor.phase !== 'interrupted',
    done: msg('outcome_repaired'),
    remarks: (outcome) => (outcome === 'still-running' ? [msg('pi_no_repair')] : []),
  };
}
