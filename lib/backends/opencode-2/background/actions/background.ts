import type { Leftover } from '@/lib/model/action';
import { ignoreNotFound } from '@/lib/model/failure';
import { delay } from '@/lib/model/time';
import { endBackgroundPlan } from '@/lib/watch/actions/end-background';
import type { Plan, PlanContext } from '@/lib/watch/actions/plan';
import type { SessionInfo } from '../schema';
import type { Cache } from '../watch/cache';
import { hasLeft } from './steps';

/** A woken session asks its model within about 25 ms, which is too soon to read first. */
const interruptGapMs = 10;
const wakeMs = 400;

interface Work extends Leftover {
  /** The sessions that its end may wake, from its owner up to the one that was asked about. */
  owners: string[];
}

/** The subagents and shells that run below a session, at any depth, also below one at rest. */
export async function backgroundWork(cache: Cache, rootId: string) {
  const { client } = cache;
  const { directory } = cache.sessions.of(rootId);
  const [active, shells] = await Promise.all([
    client.active(),
    directory === undefined ? [] : client.shells(directory),
  ]);
  const infos = new Map<string, SessionInfo | undefined>();
  async function infoOf(id: string) {
    if (!infos.has(id)) {
      // A shell outlives a session that is deleted.
      const info = cache.sessions.get(id)?.info ?? (await client.session(id).catch(ignoreNotFound));
      infos.set(id, info);
    }
    return infos.get(id);
  }
  async function upToRoot(id: string | undefined, below: string[] = []): Promise<string[]> {
    if (id === undefined || below.includes(id)) return [];
    return id === rootId ? [...below, id] : upToRoot((await infoOf(id))?.parentID, [...below, id]);
  }

  const all: Work[] = [];
  for (const id of Object.keys(active)) {
    const { title = id, parentID } = (await infoOf(id)) ?? {};
    all.push({ kind: 'subagent', id, name: title, owners: await upToRoot(parentID) });
  }
  for (const { id, command, metadata } of shells) {
    all.push({ kind: 'shell', id, name: command, owners: await upToRoot(metadata?.sessionID) });
  }
  return all.filter(({ owners }) => owners.length > 0);
}

export const toLeftover = ({ kind, id, name }: Work): Leftover => ({ kind, id, name });

/** OpenCode wakes the owner of whatever ends, and gives no way to prevent that. */
export function endPlan(context: PlanContext, cache: Cache): Plan {
  const { actorId, targets = [] } = context.request;
  const { client } = cache;
  const { directory = '' } = cache.sessions.of(actorId);
  let left: Work[] | undefined;

  /** An interrupt does nothing to a session at rest. */
  async function keepAtRest(ids: string[], signal: AbortSignal) {
    for (let calmSince = Date.now(); Date.now() - calmSince < wakeMs; await delay(interruptGapMs)) {
      const unwanted = ids.filter((id) => id !== actorId || !context.wasPrompted());
      const ran = await Promise.all(unwanted.map((id) => client.interrupt(id, signal)));
      if (ran.includes(true)) calmSince = Date.now();
    }
  }

  async function end(signal: AbortSignal) {
    const work = await backgroundWork(cache, actorId);
    const chosen = work.filter(({ id }) => targets.includes(id));
    const [shells = [], subagents = []] = (['shell', 'subagent'] as const).map((kind) =>
      chosen.filter((one) => one.kind === kind).map(({ id }) => id),
    );
    const resting = chosen.flatMap(({ owners }) => owners).filter((id) => !cache.active.has(id));
    await Promise.all([
      ...shells.map((id) => client.endShell(directory, id, signal)),
      keepAtRest([...new Set([...subagents, ...resting])], signal),
    ]);
    left = await backgroundWork(cache, actorId);
  }

  return {
    ...endBackgroundPlan(context, {
      end,
      haveEnded: () =>
        hasLeft(cache, targets) &&
        left?.some(({ kind, id }) => kind === 'shell' && targets.includes(id)) === false,
      stopParent: async (signal) => void (await client.interrupt(actorId, signal)),
    }),
    // A woken session may have had time to start more.
    async finish() {
      left = hasLeft(cache, [actorId]) ? await backgroundWork(cache, actorId) : [];
    },
    leftovers: () => (left ?? []).map(toLeftover),
  };
}
