import type { HttpClient } from '@/lib/background/http/http-client';
import { hasCause, ServerError } from '@/lib/model/failure';
import { clip, type Message, msg } from '@/lib/model/message';
import { sanitize } from '@/lib/model/sanitize';
import { explain } from '@/lib/profiles/errors';
import type { Profile } from '@/lib/profiles/schema';
import { addressIn, sessionIdIn } from '@/lib/profiles/session-url';
import type { Exchange, Trial } from '@/lib/profiles/trial';
import { snapshotOf } from './snapshot';
import { readStatus, send } from './status';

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

/** Reads a session just as a watcher would. It never sends a stop request. */
export async function tryProfile(
  profile: Profile,
  http: HttpClient,
  entry: string,
): Promise<Trial> {
  const sessionId = sessionIdOf(profile, entry.trim());
  if (!sessionId) {
    return refusedTrial(msg('profile_test_no_session', profile.origin + profile.sessionUrl));
  }
  if (profile.login === 'basic') http.expectBasicLogin();
  const exchanges: Exchange[] = [];
  try {
    const reading = await readStatus(profile, sessionId, {
      async send(request) {
        const exchange: Exchange = { request, found: [] };
        exchanges.push(exchange);
        const answer = await send(http, request);
        exchange.answer = clip(JSON.stringify(answer, null, 2) ?? '', 20_000);
        return answer;
      },
      onFound(field, matches) {
        const value = matches.length > 0 ? clip(JSON.stringify(matches.at(-1)), 120) : undefined;
        exchanges.at(-1)?.found.push({ field, value, count: matches.length });
      },
    });
    const localTime = (time: number) => http.localTime(time);
    const { actors } = sanitize(snapshotOf(profile, sessionId, reading, { localTime }));
    return { sessionId, exchanges, actor: actors[0] };
  } catch (error) {
    const failed = exchanges.at(-1);
    if (failed && error instanceof ServerError && error.body)
      failed.answer = clip(error.body, 2000);
    const failure = explain(error, `status[${exchanges.length - 1}]`);
    // A tab relays only once it has an overlay, which a profile that isn't saved can't give it.
    if (hasCause(error, 'needs-tab')) failure.text = msg('profile_test_needs_tab');
    return { sessionId, exchanges, failure };
  }
}
