import type { Leftover } from '@/lib/model/action';
import { msg } from '@/lib/model/message';
import { withSubagents } from '@/lib/model/snapshot';
import { endBackgroundPlan } from '@/lib/watch/actions/end-background';
import { hasStopped, type Plan, type PlanContext } from '@/lib/watch/actions/plan';
import type { Client } from '../client';
import { type Cache, directoryOf } from '../watch/cache';
import { inboxRemarks, inboxStep } from './inbox';
import { abandonedRemarks, hasLeft, interruptStep } from './steps';

export function stopPlan(context: PlanContext, client: Client, cache: Cache): Plan {
  const { request, actor } = context;
  const id = request.actorId;
  const entry = cache.entry(id);
  // With the actor gone, the context has another in its place.
  const members = actor.id === id ? withSubagents(actor).map((member) => member.id) : [id];
  const interrupt = interruptStep(client, id, msg('opencode2_step_interrupt'));
  let background: Leftover[] = [];
  return {
    steps: id === request.sessionId ? [interrupt, inboxStep(context, client)] : [interrupt],
    reached: (session) => hasStopped(request)(session) && hasLeft(cache, members),

    // Background work was meant to outlive the run, as a dev server is. It is named and left alone.
    async finish(signal) {
      if (!hasLeft(cache, members) || !context.stepRecord(interrupt.id)) return;
      const subagents = members.flatMap((member) => cache.children(member));
      background = subagents.map(({ id, info }) => ({
        kind: 'subagent',
        id,
        name: info?.title ?? id,
      }));
      const directory = directoryOf(entry);
      const shells = directory === undefined ? [] : await client.shells(directory, signal);
      const own = shells.filter(({ metadata }) => members.includes(metadata?.sessionID ?? ''));
      for (const { id, command } of own) background.push({ kind: 'shell', id, name: command });
    },
    leftovers: () => background,

    remarks(outcome, steps) {
      const prompts = inboxRemarks(steps);
      if (outcome === 'still-running' || outcome === 'unconfirmed') {
        const unchecked = steps.length > 0 && prompts.length === 0;
        return [
          ...(unchecked ? [msg('opencode2_prompts_maybe_left')] : prompts),
          msg('opencode_restart'),
        ];
      }
      if (outcome !== 'settled') return prompts;
      return [
        ...abandonedRemarks(actor),
        ...(background.length > 0 ? [msg('opencode2_background_wakes')] : []),
        ...(entry.info?.parentID ? [msg('opencode_parent_goes_on')] : []),
        ...prompts,
      ];
    },
  };
}

export function endPlan(context: PlanContext, client: Client, cache: Cache): Plan {
  const { actorId, targets = [] } = context.request;
  const directory = directoryOf(cache.entry(actorId)) ?? '';
  let hasShells = true;
  return endBackgroundPlan(context, {
    async end(signal) {
      const shells = async () =>
        (await client.shells(directory, signal)).filter(({ id }) => targets.includes(id));
      await Promise.all([
        ...(await shells()).map(({ id }) => client.endShell(directory, id, signal)),
        ...targets.filter((id) => cache.active.has(id)).map((id) => client.interrupt(id, signal)),
      ]);
      hasShells = (await shells()).length > 0;
    },
    haveEnded: () => !hasShells && hasLeft(cache, targets),
    stopParent: (signal) => client.interrupt(actorId, signal),
  });
}
