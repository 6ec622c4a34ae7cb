import { pathOf } from '@/lib/backends/kit/opencode/paths';
import type { Fields } from '@/lib/backends/kit/opencode/schema';
import { ignoreNotFound } from '@/lib/model/failure';
import type { SessionInfo, Shell, UserRequest } from '../schema';
import type { Cache } from './cache';
import { Transcript } from './transcript';

interface ShellOutput {
  size: number;
  /** Lines from near its end. */
  text?: string;
  readAt: number;
  grewAt?: number;
  hasFailed?: boolean;
}

/** What is known of one session. Times are the browser's. */
export class Tracker {
  /** Absent if there is no such session. */
  info?: SessionInfo;
  readonly transcript: Transcript;
  requests?: UserRequest[];
  /** Set while its permissions and questions can't be read: when they last could, or 0. */
  requestsUnreadSince?: number;
  readonly resources;
  /** Why it can't be read. */
  error?: unknown;
  /** Its run was found dead, and then found so again. */
  isCutOff?: boolean;

  /** The last event that showed it alive. */
  progressAt?: number;
  askedAt = 0;
  /** The text of the last prompt that was sent to it. */
  prompt?: string;
  /** By call: what it last said of itself. OpenCode doesn't store that. */
  readonly reports = new Map<string, Fields>();
  /** Those of its directory, where a call's own report was missed. */
  shells?: Shell[];
  /** By call. */
  readonly outputs = new Map<string, ShellOutput>();

  constructor(
    readonly id: string,
    readonly cache: Cache,
  ) {
    const { client, requests } = cache;
    this.transcript = new Transcript(cache.local);
    this.resources = {
      info: requests.resource(
        () => client.session(id).catch(ignoreNotFound),
        (info) => Object.assign(this, { info }),
      ),
      tail: requests.resource(
        () => client.tail(id),
        (messages) => this.transcript.read(messages, this.info?.time.busy),
      ),
      requests: requests.resource(
        () => client.requests(id),
        (requests) => Object.assign(this, { requests, requestsUnreadSince: undefined }),
      ),
    };
  }

  get title() {
    return this.info?.title || this.id;
  }

  get path() {
    return pathOf(this.cache.client.http.origin, this.id);
  }

  get directory() {
    return this.info?.location?.directory;
  }

  get isRunning() {
    return this.cache.active.has(this.id);
  }

  get runningCalls() {
    const calls = this.isRunning ? this.transcript.openCalls : [];
    return calls.map((call) => ({ ...call, output: this.outputs.get(call.id)?.text }));
  }

  /** Its subagents that run, oldest first. */
  get children() {
    return this.cache.running
      .filter(({ info }) => info?.parentID === this.id)
      .sort((a, b) => (a.info?.time.busy ?? 0) - (b.info?.time.busy ?? 0));
  }

  expire() {
    for (const resource of Object.values(this.resources)) resource.expire();
  }
}
