import type { Connection } from '@/lib/background/backend';
import type { HttpClient } from '@/lib/background/http/http-client';
import { hasStatus } from '@/lib/model/failure';
import type { Call, Session } from '@/lib/model/snapshot';
import { second } from '@/lib/model/time';
import { explain } from '@/lib/profiles/errors';
import type { Values } from '@/lib/profiles/fill';
import type { Profile } from '@/lib/profiles/schema';
import { pathOfSession } from '@/lib/profiles/session-url';
import type { FilledRequest } from '@/lib/profiles/trial';
import { planFor } from './plan';
import { snapshotOf } from './snapshot';
import { readStatus, type Source, send } from './status';

/** A profile can't list sessions: it reads those that a tab shows, each to the end of its run. */
export class ProfileConnection implements Connection {
  readonly appName: string;
  private readonly memory = new Map<string, { earlier: unknown[]; lastCall?: Call }>();

  readonly plans: Connection['plans'] = {
    stop: ({ request, session }) =>
      planFor(this.profile, this.http, request, session as Session<Values>),
  };

  /** A profile names the app's Stop by its button, which the content half watches. */
  readonly stopRequests = { paths: [], graceMs: 3 * second, match: () => undefined };

  constructor(
    private readonly profile: Profile,
    private readonly http: HttpClient,
  ) {
    this.appName = profile.name;
    if (profile.login === 'basic') http.expectBasicLogin();
  }

  async poll(wanted: string[]) {
    for (const id of this.memory.keys()) if (!wanted.includes(id)) this.memory.delete(id);
    // One answer often covers every session.
    const answers = new Map<string, Promise<unknown>>();
    const sendOnce = (request: FilledRequest) => {
      const key = JSON.stringify(request);
      const answer = answers.get(key) ?? send(this.http, request);
      answers.set(key, answer);
      return answer;
    };
    const sessions = [];
    for (const id of wanted) {
      sessions.push(await this.session(id, sendOnce).catch((error) => this.missing(id, error)));
    }
    return sessions;
  }

  read(id: string) {
    return this.session(id, (request) => send(this.http, request));
  }

  private async session(id: string, sendRequest: Source['send']) {
    const { profile, http } = this;
    const { earlier, lastCall } = this.memory.get(id) ?? {};
    const reading = await readStatus(profile, id, { send: sendRequest, earlier });
    const localTime = (time: number) => http.localTime(time);
    const session = snapshotOf(profile, id, reading, { localTime, lastCall });
    this.memory.set(id, {
      earlier: reading.answers.map((answer, at) => (profile.status[at]?.once ? answer : undefined)),
      lastCall: session.actors[0].calls[0],
    });
    return session;
  }

  /**
   * An id that names no session, as in `/chat/new`, must not take the others offline. The profile
   * may as well be at fault as the id, so it is not passed off as idle either.
   */
  private missing(id: string, error: unknown): Session {
    const failure = explain(error, 'status');
    const isBadId = failure.text?.key === 'profile_trouble_bad_value';
    if (!isBadId && !hasStatus(error, 400, 404, 410, 422)) throw error;
    return {
      id,
      title: id,
      path: pathOfSession(this.profile.sessionUrl, id),
      actors: [{ id, phase: 'idle', calls: [], progress: {} }],
      failure,
    };
  }
}
