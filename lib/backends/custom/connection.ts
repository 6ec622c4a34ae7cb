import type { Call, Session } from '../../session/snapshot';
import type { Order } from '../../stop/plan';
import type { Server } from '../../transport/server';
import { hasStatus } from '../../transport/trouble';
import type { Connection } from '../types';
import type { Values } from './fill';
import type { Profile } from './format/schema';
import { explain } from './misread';
import { planFor } from './plan';
import { send } from './send';
import { pathOfSession } from './session-url';
import { snapshotOf } from './snapshot';
import { type FilledRequest, readStatus, type Source } from './status';

/** A profile can't list sessions: it reads those that a tab shows, each to the end of its run. */
export class ProfileConnection implements Connection {
  readonly appName: string;
  private readonly memory = new Map<string, { earlier: unknown[]; lastCall?: Call }>();

  constructor(
    private readonly profile: Profile,
    private readonly server: Server,
  ) {
    this.appName = profile.name;
    if (profile.login === 'basic') server.expectBasicLogin();
  }

  async read(wanted: string[]) {
    for (const id of this.memory.keys()) if (!wanted.includes(id)) this.memory.delete(id);
    // One answer often covers every session.
    const answers = new Map<string, Promise<unknown>>();
    const sendOnce = (request: FilledRequest) => {
      const key = JSON.stringify(request);
      const answer = answers.get(key) ?? send(this.server, request);
      answers.set(key, answer);
      return answer;
    };
    const sessions = [];
    for (const id of wanted) {
      sessions.push(await this.session(id, sendOnce).catch((error) => this.missing(id, error)));
    }
    return sessions;
  }

  readFresh(id: string) {
    return this.session(id, (request) => send(this.server, request));
  }

  plan(order: Order, session: Session) {
    return planFor(this.profile, this.server, order, session as Session<Values>);
  }

  private async session(id: string, sendRequest: Source['send']) {
    const { profile, server } = this;
    const { earlier, lastCall } = this.memory.get(id) ?? {};
    const reading = await readStatus(profile, id, { send: sendRequest, earlier });
    const localTime = (time: number) => server.localTime(time);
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
    const trouble = explain(error, 'status');
    const isBadId = trouble.text?.key === 'profile_trouble_bad_value';
    if (!isBadId && !hasStatus(error, 400, 404, 410, 422)) throw error;
    return {
      id,
      title: id,
      path: pathOfSession(this.profile.sessionUrl, id),
      actors: [{ id, phase: 'idle', calls: [], progress: {} }],
      trouble,
    };
  }
}
