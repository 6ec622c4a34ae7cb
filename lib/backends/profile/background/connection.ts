import { mapFew, optional } from '@/lib/backends/kit/polling';
import { localTimeOf } from '@/lib/backends/kit/times';
import { Trackers } from '@/lib/backends/kit/trackers';
import { type Failure, hasCause, ServerError } from '@/lib/model/failure';
import { type Message, msg } from '@/lib/model/message';
import { type Actor, unreadableSession } from '@/lib/model/snapshot';
import { logFailure } from '@/lib/platform/log';
import { explain } from '@/lib/profiles/errors';
import type { Values } from '@/lib/profiles/fill';
import type { Profile } from '@/lib/profiles/schema';
import { pathOfSession } from '@/lib/profiles/session-url';
import type { FilledRequest } from '@/lib/profiles/trial';
import type { Connection, Host, StopRequests } from '@/lib/watch/backend';
import { stopPlan } from './plan';
import { snapshotOf } from './snapshot';
import { isRunning, readList, readStatus, type Source, sendStatus } from './status';
import { graceMsOf, isStopRequest, stopPathsOf } from './stop-requests';
import { Transcript } from './turns';

/** A session that hangs holds up few others, and connections are left for a stop. */
const sessionsAtOnce = 3;
/** Besides those known to run. The list may have idle sessions too, and each costs requests. */
const mostListed = 30;

/** What the last good reading of a session left. */
interface Memory {
  transcript: Transcript;
  earlier?: unknown[];
  actor?: Actor;
  /** Only while it runs. */
  values?: Values;
}

/** It says nothing of one session, but of the way to the server or the login. */
const isServerFailure = ({ cause, status = 0 }: Failure) =>
  ['unreachable', 'no-answer', 'needs-tab', 'signed-out', 'redirected'].includes(cause) ||
  [502, 503, 504].includes(status);

/** Reads the sessions that a tab shows or that the profile lists, each to the end of its run. */
export class ProfileConnection implements Connection {
  readonly appName: string;
  readonly stopRequests: StopRequests;
  readonly plans: Connection['plans'] = {
    stop: (context) => stopPlan(context, this.profile, this.host.http),
  };
  private readonly memory = new Trackers<Memory>(() => ({ transcript: new Transcript() }));
  /** Why some sessions may be going unwatched. Each session's card says so. */
  private listNote?: Message;

  constructor(
    private readonly profile: Profile,
    private readonly host: Pick<Host, 'http' | 'pollSoon'>,
  ) {
    this.appName = profile.name;
    if (profile.login === 'basic') host.http.expectBasicLogin();
    this.stopRequests = {
      paths: stopPathsOf(profile),
      graceMs: graceMsOf(profile),
      match: (request) => {
        const [only, another] = [...this.memory].filter(
          ([, { values }]) => values && isStopRequest(profile, values, request),
        );
        if (!only || another) return undefined;
        // Without a `run`, only a reading in between tells the stopped run from the next.
        void request.finished.then(host.pollSoon);
        return { sessionId: only[0] };
      },
    };
  }

  async poll(wanted: string[]) {
    const send = this.sendOnce();
    const ids = [...new Set([...wanted, ...(await this.listOthers(wanted, send))])];
    this.memory.keepOnly(ids);
    const sessions = await mapFew(ids, sessionsAtOnce, (id) =>
      this.session(id, send).catch((error) => this.unreadable(id, error)),
    );

    const failures = sessions.flatMap(({ failure }) => failure ?? []);
    const outage = failures.length === sessions.length && failures.find(isServerFailure);
    if (outage) throw new ServerError(outage);
    return sessions;
  }

  read(id: string) {
    return this.session(id, (request) => sendStatus(this.host.http, request));
  }

  private async listOthers(wanted: string[], send: Source['send']) {
    try {
      const others = (await readList(this.profile, send)).filter((id) => !wanted.includes(id));
      const unread = others.length - mostListed;
      this.listNote = unread > 0 ? msg('profile_list_too_long', unread) : undefined;
      return others.slice(0, mostListed);
    } catch (error) {
      // With nothing else to read, silence would pass for "nothing runs".
      if (wanted.length === 0) throw new ServerError(explain(error, 'list'));
      logFailure('list', error);
      this.listNote = msg('profile_list_failed');
      return [];
    }
  }

  /** One response often covers every session. */
  private sendOnce() {
    const responses = new Map<string, Promise<unknown>>();
    return (request: FilledRequest) => {
      const key = JSON.stringify(request);
      const response = responses.get(key) ?? sendStatus(this.host.http, request);
      responses.set(key, response);
      return response;
    };
  }

  private async session(id: string, send: Source['send']) {
    const { profile } = this;
    const { earlier, actor, transcript } = this.memory.of(id);
    // A short run may mend an early end, or go on with a loop, between two readings.
    const readsEnd = !actor || actor.phase === 'running' || Boolean(actor.earlyEnd ?? actor.loop);
    const onDetailError = optional('detail');
    const reading = await readStatus(profile, id, { send, earlier, readsEnd, onDetailError });
    const localTime = localTimeOf(this.host.http);
    const context = { localTime, transcript, lastCall: actor?.calls[0] };
    const session = snapshotOf(profile, id, reading, context);
    if (this.listNote) session.actors[0].notes = [this.listNote];
    this.memory.set(id, {
      earlier: reading.responses.map((it, at) => (profile.status[at]?.once ? it : undefined)),
      transcript,
      actor: session.actors[0],
      values: isRunning(reading.meaning) ? reading.values : undefined,
    });
    return session;
  }

  /** Even a 404 is not passed off as idle: the profile may as well be at fault as the id. */
  private unreadable(id: string, error: unknown) {
    // Only a poll that fails makes the watcher wait as it is told.
    if (hasCause(error, 'rate-limited')) throw error;
    logFailure('session', error);
    const path = pathOfSession(this.profile.sessionUrl, id);
    return unreadableSession(id, path, new ServerError(explain(error, 'status')));
  }
}
