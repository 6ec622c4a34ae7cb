import { localTimeOf } from '@/lib/backends/kit/times';
import { advance, type Clock, isSameRun } from '@/lib/model/clock';
import { type DiagnoseOptions, diagnose } from '@/lib/model/diagnose';
import { type Cause, ServerError } from '@/lib/model/failure';
import { clip, type Message, msg } from '@/lib/model/message';
import { sanitize } from '@/lib/model/sanitize';
import type { Actor } from '@/lib/model/snapshot';
import type { Turn } from '@/lib/model/turns/turn';
import type { ActorView, SessionView } from '@/lib/model/views';
import { explain } from '@/lib/profiles/errors';
import type { Profile } from '@/lib/profiles/schema';
import { addressIn, sessionIdIn } from '@/lib/profiles/session-url';
import type { Exchange, FilledRequest, Trial } from '@/lib/profiles/trial';
import type { HttpClient } from '@/lib/watch/http/http-client';
import { snapshotOf } from './snapshot';
import { readList, readStatus, sendStatus } from './status';
import { Transcript } from './turns';

/** The general wording of these promises another try, which a Test doesn't make. */
const failureKeys: Partial<Record<Cause, Message['key']>> = {
  unreachable: 'profile_test_unreachable',
  'no-answer': 'profile_test_no_answer',
  'signed-out': 'profile_test_sign_in',
  redirected: 'profile_test_sign_in',
  'rate-limited': 'profile_test_rate_limited',
  // A tab relays only once it has an overlay, which a profile that isn't saved can't give it.
  'needs-tab': 'profile_test_needs_tab',
};

export interface TrialDeps {
  http: HttpClient;
  thresholdsFor: DiagnoseOptions['thresholdsFor'];
  /** What the overlay shows of a session, if it is being watched. */
  watched(sessionId: string): SessionView | undefined;
}

export const refusedTrial = (reason: Message): Trial => ({
  exchanges: [],
  failure: { cause: 'refused', text: reason },
});

/** A session's address, as copied from the address bar, or its bare id. */
function sessionIdOf({ origin, sessionUrl }: Profile, entry: string) {
  if (!entry.includes('/')) return entry || undefined;
  const url = URL.canParse(entry, origin) ? new URL(entry, origin) : undefined;
  return url?.origin === origin ? sessionIdIn(sessionUrl, addressIn(url)) : undefined;
}

/** What a watcher has seen of the run, which one reading can't show. */
function clockOf({ runId, progress, diagnosis }: ActorView): Partial<Clock> {
  const { quietSince } = diagnosis;
  return {
    runId,
    mark: progress.mark,
    ...(quietSince !== undefined && { progressAt: quietSince }),
  };
}

function judge(actor: Actor, { thresholdsFor, watched }: TrialDeps): ActorView {
  const now = Date.now();
  const [known] = watched(actor.id)?.actors ?? [];
  const clock = advance(known && clockOf(known), actor, now);
  const options = { now, seenAt: now, inspectedAt: now, clock, blind: [], thresholdsFor };
  const { reason, until = 0 } = (isSameRun(known?.runId, actor.runId) && known?.diagnosis) || {};
  const decided = {
    hasEndedEarly: reason === 'ended-early',
    wasStopIgnored: reason === 'stop-ignored',
    keepWaiting: reason === 'snoozed' ? { until } : undefined,
  };
  return { ...actor, diagnosis: diagnose(actor, { ...options, ...decided }) };
}

function countTurns(turns: Turn[]): Trial['turns'] {
  const replies = turns.filter((turn) => turn.kind === 'reply');
  const prompts = turns.filter(({ kind }) => kind === 'prompt').length;
  return {
    prompts,
    replies: replies.length,
    calls: replies.flatMap((it) => it.calls ?? []).length,
  };
}

/** Reads and judges a session just as a watcher would. It never sends a stop request. */
export async function tryProfile(profile: Profile, entry: string, deps: TrialDeps): Promise<Trial> {
  const { http } = deps;
  const sessionId = sessionIdOf(profile, entry.trim());
  if (!sessionId) {
    return refusedTrial(msg('profile_test_no_session', profile.origin + profile.sessionUrl));
  }
  if (profile.login === 'basic') http.expectBasicLogin();
  const exchanges: Exchange[] = [];
  async function send(request: FilledRequest) {
    const exchange: Exchange = { request, found: [] };
    exchanges.push(exchange);
    const response = await sendStatus(http, request);
    exchange.response = clip(JSON.stringify(response, null, 2) ?? '', 20_000);
    return response;
  }
  let isListing = false;
  try {
    const reading = await readStatus(profile, sessionId, {
      send,
      readsEnd: true,
      onFound(field, matches) {
        // A field of `turns` is looked for in each turn.
        const found = exchanges.at(-1)?.found ?? [];
        const entry = found.find((it) => it.field === field) ?? { field, count: 0 };
        if (!found.includes(entry)) found.push(entry);
        entry.count += matches.length;
        if (matches.length > 0) entry.value = clip(JSON.stringify(matches.at(-1)), 120);
      },
    });
    if (profile.list) {
      isListing = true;
      const ids = await readList(profile, send);
      const value = ids.length > 0 ? clip(ids.join(', '), 120) : undefined;
      exchanges.at(-1)?.found.push({ field: 'list.ids', value, count: ids.length });
    }
    const context = { localTime: localTimeOf(http), transcript: new Transcript() };
    const { actors } = sanitize(snapshotOf(profile, sessionId, reading, context));
    const turns = reading.turns && countTurns(reading.turns);
    return { sessionId, exchanges, turns, actor: judge(actors[0], deps) };
  } catch (error) {
    const failed = exchanges.at(-1);
    if (failed && error instanceof ServerError && error.body) {
      failed.response = clip(error.body, 2000);
    }
    const failure = explain(error, isListing ? 'list' : `status[${exchanges.length - 1}]`);
    const key = failureKeys[failure.cause];
    return { sessionId, exchanges, failure: key ? { ...failure, text: msg(key) } : failure };
  }
}
