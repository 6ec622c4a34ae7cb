import * as v from 'valibot';
import { carrierId, version } from '@/companion/protocol';
import { type StateReport, stateSchema } from '@/companion/reports';
import { optional } from '@/lib/backends/kit/polling';
import { hasCause, hasStatus } from '@/lib/model/failure';
import { minute, second } from '@/lib/model/time';
import type { Claim, Host } from '@/lib/watch/backend';
import { EventStream } from '@/lib/watch/http/event-stream';
import { parseResponse } from '@/lib/watch/http/response';

const path = `/api/agent/${carrierId}`;
const probeGapMs = minute;

/** All that is read of another version's report. Version 2 doesn't name itself. */
const versionSchema = v.looseObject({ version: v.optional(v.number(), 2) });

const answerSchema = v.variant('running', [
  v.object({ running: v.literal(true), state: versionSchema }),
  v.object({ running: v.literal(false) }),
]);

function parseEvent(data: unknown) {
  const { type } = parseResponse(v.object({ type: v.string() }), data);
  if (type === 'unstick_gone') return 'gone';
  if (type !== 'unstick') return undefined;
  const isOwn = parseResponse(versionSchema, data).version === version;
  return isOwn ? parseResponse(stateSchema, data) : 'gone';
}

/** The companion's account of all sessions: by one stream, and by a request where it must be fresh. */
export class Feed {
  /** Undefined unless a companion of Unstick's own version answers. */
  state?: StateReport;
  /** That of whichever companion last answered. */
  version?: number;
  /** When the last request that was answered began. */
  askedAt = 0;
  private probedAt = 0;
  private readonly stream: EventStream<StateReport | 'gone'>;

  constructor(
    private readonly host: Host,
    private readonly onChange: (sessionIds: string[]) => void,
  ) {
    this.stream = new EventStream(host, {
      path: `${path}/events`,
      // The heartbeat comes every 4 s.
      silenceMs: 12 * second,
      reopenAfterMs: 5 * second,
      parse: parseEvent,
      onEvents: (events) => this.receive(events),
    });
  }

  /** Undefined while its stream shows all that happens. */
  get observedAt() {
    const { blindSince } = this.stream;
    return blindSince === undefined ? undefined : Math.max(blindSince, this.askedAt);
  }

  get isLive() {
    return this.state !== undefined && this.observedAt === undefined;
  }

  session(id: string) {
    return this.state?.sessions[id] ?? undefined;
  }

  /** For a poll. The companion starts with the first session that loads it, and so may come later. */
  async open(isAnyRunning: boolean) {
    const mayBeThere = isAnyRunning || this.version !== undefined || this.probedAt === 0;
    const isDue = Date.now() - this.probedAt >= probeGapMs;
    if (!this.state && mayBeThere && isDue) await this.probe();
    if (this.state) await this.stream.open();
  }

  /** It never throws. */
  probe() {
    this.probedAt = Date.now();
    return this.ask().catch(optional('companion'));
  }

  /** Undefined if no companion answers, or none that is understood. */
  async ask() {
    const askedAt = Date.now();
    const answer = await this.request().catch((error) => {
      if (!hasCause(error, 'not-understood')) throw error;
      return hasStatus(error, 404) ? undefined : optional('companion')(error);
    });
    if (!answer?.state) this.lose();
    this.version = answer?.version;
    if (!answer?.state) return undefined;
    this.askedAt = Math.max(this.askedAt, askedAt);
    this.take(answer.state);
    return answer.state;
  }

  async command(words: string[], signal?: AbortSignal) {
    const options = { json: { type: 'unstick', words }, signal };
    const { data } = await this.host.http.request(path, v.object({ data: stateSchema }), options);
    this.take(data);
    return data;
  }

  async claim({ sessionId, key, claimant }: Claim, signal: AbortSignal) {
    const options = { json: { type: 'claim', words: [sessionId, key, claimant] }, signal };
    return (await this.host.http.request(path, v.object({ data: v.boolean() }), options)).data;
  }

  private async request() {
    const answer = await this.host.http.request(path, answerSchema);
    if (!answer.running) return undefined;
    const isOwn = answer.state.version === version;
    const state = isOwn ? parseResponse(stateSchema, answer.state) : undefined;
    return { version: answer.state.version, state };
  }

  private receive(events: (StateReport | 'gone')[]) {
    for (const event of events) {
      if (event === 'gone') {
        this.lose();
        return this.host.pollSoon();
      }
      this.take(event, this.state?.sessions);
    }
  }

  private take(state: StateReport, unchanged: StateReport['sessions'] = {}) {
    // A response and an event can overtake each other.
    const isOlder = this.state && state.at < this.state.at && this.state.at - state.at < minute;
    if (isOlder) return;
    const loaded = Object.entries({ ...unchanged, ...state.sessions }).filter(
      ([, report]) => report,
    );
    this.state = { ...state, sessions: Object.fromEntries(loaded) };
    this.onChange(Object.keys(state.sessions));
  }

  private lose() {
    // After a restart of the server, it is back with the first session.
    if (this.state) this.probedAt = Number.NEGATIVE_INFINITY;
    this.state = this.version = undefined;
    this.stream.close();
  }
}
