import type { Leftover, Outcome, StepRecord } from '@/lib/model/action';
import { isSameRun } from '@/lib/model/clock';
import { msg } from '@/lib/model/message';
import { findActor, withSubagents } from '@/lib/model/snapshot';
import { minute, second, whenText } from '@/lib/model/time';
import { hasStopped, type Plan, type Step } from '@/lib/watch/actions/plan';
import type { PiWebDetails } from '../details';
import { Processes } from './leftovers';
import { Queue, queueRemarks, talliesIn } from './queue';
import { companionStep, installStep, type PiPlanContext } from './steps';
import { abortCommands } from './stop-requests';

/** pi-web's default `PI_WEB_IDLE_TIMEOUT_MS`. */
const dropMs = 10 * minute;

const triedSettle = (steps: StepRecord[]) => steps.some(({ id }) => id.startsWith('settle'));

export function stopPlan(context: PiPlanContext): Plan {
  const { request, session, actor, stopIgnored, stepRecord, client, runs, companion, sent } =
    context;
  const { sessionId, runId } = request;
  const { kind = 'agent' } = session.details as PiWebDetails;
  const queue = new Queue(context);
  const memberIds = withSubagents(actor).map(({ id }) => id);
  const processes = new Processes(context, memberIds);
  let subagents: Leftover[] = [];
  sent.markHeld(sessionId, runId);

  const takeQueue = (id: string): Step => ({
    id,
    label: msg('pi_step_queue'),
    deadlineMs: 8 * second,
    roundTrips: 6,
    repeatable: true,
    applies: () => kind !== 'shell' && !queue.isKnownEmpty,
    run: (signal) => queue.take(signal),
  });
  const isBatch = (runs.reader(sessionId)?.run.transcript.openCalls.length ?? 0) > 1;
  const wasInstalled = () => stepRecord('install') !== undefined && companion.isOwn;

  const isStillMeant = async () =>
    isSameRun(runId, findActor(await context.reread(), request.actorId)?.runId);

  const settle = (id: string) =>
    companionStep(context, {
      id,
      label: msg('pi_step_settle'),
      run: (signal) =>
        companion.whenReachable(signal, async (command) => {
          // A newer run may have begun while a scratch session opened.
          if (!runs.feed.state && !(await isStillMeant())) return undefined;
          const run = runs.get(sessionId);
          const unstarted = await queue.keepUnstarted();
          // More may have been queued since, and a settle must not go out with any of it unkept.
          const tally = await queue.take(signal);
          sent.markHeld(sessionId, runId);
          await command(['settle', ...memberIds.toReversed()]);
          // Whatever the stream last saw queued has now been dropped.
          await queue.keep(run?.queue ?? []);
          return [unstarted, { ...tally, clear: 'done' }];
        }),
    });

  const steps: Step[] = [
    takeQueue('queue'),
    {
      id: 'abort',
      label: msg('pi_step_abort'),
      // A hung abort never returns. With the companion, one takes up to a little over 150 ms.
      deadlineMs: stopIgnored ? 200 : 500,
      verifyMs: kind === 'agent' ? 100 : 500,
      repeatable: true,
      run: (signal) => client.command(sessionId, { type: abortCommands[kind] }, signal),
    },
    settle('settle'),
    {
      id: 'linger',
      label: msg('pi_step_linger'),
      deadlineMs: second,
      verifyMs: 2 * second,
      applies: () => !stepRecord('settle') && !stopIgnored,
      run: async () => {},
    },
    {
      id: 'check-queue',
      label: msg('pi_step_check_queue'),
      deadlineMs: 12 * second,
      roundTrips: 8,
      always: true,
      repeatable: true,
      applies: () =>
        talliesIn([stepRecord('queue')]).some(({ clear = 'done' }) => clear !== 'done'),
      run: (signal) => queue.takeOrLeave(signal),
    },
    installStep(context, 'stop', isBatch ? [msg('pi_siblings_lost')] : []),
    // The user may have queued more while being asked.
    { ...takeQueue('queue-after-install'), applies: () => wasInstalled() && !queue.isKnownEmpty },
    { ...settle('settle-after-install'), applies: wasInstalled },
  ];

  function whatRemains(outcome: Outcome, taken: StepRecord[]) {
    if (outcome === 'settled') {
      const wasForced = triedSettle(taken) || companion.isInstalled;
      const mayLinger = withSubagents(actor).some(({ calls }) =>
        calls.some(({ tool }) => tool !== 'bash'),
      );
      return [
        ...processes.remarks({ mayLinger: wasForced && mayLinger }),
        ...(sent.wasHeld(sessionId, runId) ? [msg('pi_held_prompt')] : []),
      ];
    }
    if (outcome !== 'needs-consent' && outcome !== 'still-running') return [];
    const dropAt = whenText(Date.now() + dropMs);
    return [
      ...(triedSettle(taken) ? [msg('pi_restart')] : []),
      ...(companion.isNewer ? [msg('pi_settle_needs_newer')] : []),
      ...(client.features.dropsHungSessions ? [msg('pi_drops', dropAt)] : []),
    ];
  }

  return {
    steps,
    reached: hasStopped(request),
    async finish(signal) {
      const records = ['queue', 'queue-after-install'].flatMap((id) => stepRecord(id) ?? []);
      const cleared = talliesIn(records).filter(({ clear = 'done' }) => clear === 'done');
      if (cleared.length < records.length) await queue.forgetTakenUp();
      if (!stepRecord('abort') || runs.get(sessionId)) return;
      const found = await context.index.subagentsOf(memberIds, runs.ids());
      subagents = found.map((subagent) => ({ ...subagent, kind: 'subagent' }));
      await processes.read(signal);
    },
    leftovers: () => [...processes.leftovers, ...subagents],
    remarks: (outcome, taken) => [
      ...queueRemarks(taken, queue.takenUp),
      ...whatRemains(outcome, taken),
    ],
  };
}
