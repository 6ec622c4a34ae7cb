import { logFailure } from '@/lib/platform/log';
import type { McpTools, Status, UserRequest } from '../schema';
import type { Cache } from './cache';

/** For a request whose failure shows nowhere else. */
const logged = (place: string) => (error: unknown) => {
  logFailure(place, error);
  throw error;
};

/** What OpenCode tells only by directory. Requests and MCP tools may be unreadable. */
export class Directory {
  readonly statuses;
  /** Without them, no call is taken for an MCP server's. */
  readonly mcp;
  mcpTools?: McpTools;
  /** Set while its permissions and questions can't be read: when they last could, or 0. */
  requestsUnreadSince?: number;
  private readonly requests;
  private requestsReadAt = 0;

  constructor(
    private readonly path: string,
    private readonly cache: Cache,
  ) {
    const { client, requests } = cache;
    this.statuses = requests.resource(
      () => client.statuses(path),
      (statuses) => this.setStatuses(statuses),
    );
    this.requests = requests.resource(
      () => client.requests(path).catch(logged('requests')),
      (listed) => this.setRequests(listed),
    );
    this.mcp = requests.resource(
      () => client.mcpTools(path).catch(logged('mcp')),
      (mcpTools) => Object.assign(this, { mcpTools }),
    );
  }

  /** Without its requests a run can still be shown and stopped, though not judged. */
  load(since: number) {
    const requests = this.requests.load(since).catch(() => {
      this.requestsUnreadSince = this.requestsReadAt;
    });
    return Promise.all([this.statuses.load(since), requests]);
  }

  private setStatuses(listed: Record<string, Status>) {
    const { statuses, sessions } = this.cache;
    const known = [...statuses.keys()].filter((id) => statuses.get(id)?.directory === this.path);
    for (const id of new Set([...known, ...Object.keys(listed)])) {
      const status = listed[id] ?? { type: 'idle' };
      const isIdle = status.type === 'idle';
      this.cache.setStatus(id, status, this.path);
      if (isIdle !== known.includes(id)) continue;
      // It began or ended unseen.
      const session = sessions.of(id);
      session.resources.tail.expire();
      Object.assign(session, { endedAt: isIdle ? Date.now() : 0, progressAt: undefined });
    }
    this.cache.statusesReadAt = Date.now();
  }

  private setRequests(listed: UserRequest[]) {
    const { userRequests } = this.cache;
    for (const [id, { directory }] of userRequests)
      if (directory === this.path) userRequests.delete(id);
    for (const request of listed)
      userRequests.set(request.id, { ...request, directory: this.path });
    this.requestsReadAt = Date.now();
    this.requestsUnreadSince = undefined;
  }
}
