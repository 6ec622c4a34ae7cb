import type { Actor } from '../../session/snapshot';
import { tidy } from '../../session/tidy';
import { clip, type Text, text } from '../../text';
import type { Server } from '../../transport/server';
import { hasCause, ServerError, type Trouble } from '../../transport/trouble';
import type { Profile } from './format/schema';
import { explain } from './misread';
import { send } from './send';
import { addressIn, sessionIdIn } from './session-url';
import { snapshotOf } from './snapshot';
import { type FilledRequest, readStatus } from './status';

export interface Exchange {
  request: FilledRequest;
  answer?: string;
  /** What each JSONPath matched last, and how many matches it had. */
  found: { field: string; value?: string; count: number }[];
}

/** One reading, laid open. */
export interface Trial {
  sessionId?: string;
  exchanges: Exchange[];
  actor?: Actor;
  trouble?: Trouble;
}

export const refusedTrial = (reason: Text): Trial => ({
  exchanges: [],
  trouble: { cause: 'refused', text: reason },
});

/** A session's address, as copied from the address bar, or its bare id. */
function sessionIdOf({ origin, sessionUrl }: Profile, entry: string) {
  if (!entry.includes('/')) return entry || undefined;
  const url = URL.canParse(entry, origin) ? new URL(entry, origin) : undefined;
  return url?.origin === origin ? sessionIdIn(sessionUrl, addressIn(url)) : undefined;
}

/** Reads a session just as a watcher would. It never sends a stop request. */
export async function tryProfile(profile: Profile, server: Server, entry: string): Promise<Trial> {
  const sessionId = sessionIdOf(profile, entry.trim());
  if (!sessionId) {
    return refusedTrial(text('profile_test_no_session', profile.origin + profile.sessionUrl));
  }
  if (profile.login === 'basic') server.expectBasicLogin();
  const exchanges: Exchange[] = [];
  try {
    const reading = await readStatus(profile, sessionId, {
      async send(request) {
        const exchange: Exchange = { request, found: [] };
        exchanges.push(exchange);
        const answer = await send(server, request);
        exchange.answer = clip(JSON.stringify(answer, null, 2) ?? '', 20_000);
        return answer;
      },
      onFound(field, matches) {
        const value = matches.length > 0 ? clip(JSON.stringify(matches.at(-1)), 120) : undefined;
        exchanges.at(-1)?.found.push({ field, value, count: matches.length });
      },
    });
    const localTime = (time: number) => server.localTime(time);
    const { actors } = tidy(snapshotOf(profile, sessionId, reading, { localTime }));
    return { sessionId, exchanges, actor: actors[0] };
  } catch (error) {
    const failed = exchanges.at(-1);
    if (failed && error instanceof ServerError && error.body)
      failed.answer = clip(error.body, 2000);
    const trouble = explain(error, `status[${exchanges.length - 1}]`);
    // A tab relays only once it has an overlay, which a profile that isn't saved can't give it.
    if (hasCause(error, 'needs-tab')) trouble.text = text('profile_test_needs_tab');
    return { sessionId, exchanges, trouble };
  }
}
