import { optional } from '@/lib/backends/kit/polling';
import { earlyEndLifeMs } from '@/lib/model/early-end';
import { ServerError } from '@/lib/model/failure';
import { msg } from '@/lib/model/message';
import { logFailure } from '@/lib/platform/log';
import { mayBeMcp } from '../snapshot/links';
import type { Tracker } from './tracker';

/**
 * Loads all that a snapshot of the session needs but its commands' output, unless a copy is from
 * `since` or later. A failure is recorded.
 */
export async function loadSession(session: Tracker, since = 0) {
  try {
    await session.resources.info.load(since);
    if (!session.isRunning) await loadRested(session, since);
    if (session.isRunning) await loadRunning(session, since);
    session.error = undefined;
  } catch (error) {
    session.error = error;
  }
}

async function loadRunning(session: Tracker, since: number) {
  const { cache, resources, directory } = session;
  const status = cache.active.get(session.id) ?? '';
  if (!session.info) throw new ServerError({ cause: 'not-understood', status: 404 });
  if (status !== 'running') {
    const text = msg('opencode_unknown_status', status);
    throw new ServerError({ cause: 'not-understood', text });
  }
  session.isCutOff = false;
  const requests = resources.requests.load(since).catch((error) => {
    if (session.requestsUnreadSince === undefined) logFailure('requests', error);
    session.requestsUnreadSince ??= session.requests ? Date.now() : 0;
    session.requests = undefined;
  });
  await Promise.all([resources.tail.load(since), requests]);
  // Without the servers, a call merely has no Skip call.
  if (directory !== undefined && session.runningCalls.some(mayBeMcp)) {
    await cache.mcpLists.of(directory).load().catch(optional('MCP servers'));
  }
}

/** Finds out whether the last run ended, or died with the server. */
async function loadRested(session: Tracker, since: number) {
  const { cache, resources, transcript } = session;
  async function looksCutOff(from: number) {
    const { busy, idle = 0 } = session.info?.time ?? {};
    const hasRested = busy !== undefined && idle >= busy;
    const isLongAgo = Date.now() - cache.client.http.localTime(idle) > earlyEndLifeMs;
    if (!session.info || (hasRested && isLongAgo)) return false;
    // After an orderly end it is read only to see whether that came early.
    const reading = resources.tail.load(from);
    await (hasRested ? reading.catch(optional('transcript')) : reading);
    const isInCall = transcript.openCalls.length > 0 || transcript.unwritten !== undefined;
    return !hasRested && (isInCall || (busy !== undefined && !transcript.hasEnded));
  }
  if (!(await looksCutOff(since))) session.isCutOff = false;
  else if (!session.isCutOff) {
    // A run that began or ended between two reads looks the same, but not to reads in this order.
    const now = Date.now();
    await resources.info.load(now);
    const stillLooksSo = await looksCutOff(now);
    await cache.activeList.load(Date.now());
    session.isCutOff = stillLooksSo && !session.isRunning;
  }
}
