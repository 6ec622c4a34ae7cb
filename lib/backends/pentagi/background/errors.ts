import { hasStatus, ServerError } from '@/lib/model/failure';
import { clip, type Message, msg } from '@/lib/model/message';

const lacking = (privilege: string) =>
  new ServerError({ cause: 'refused', text: msg('pentagi_lacks_privilege', privilege) });

const signedOut = () => new ServerError({ cause: 'signed-out', text: msg('pentagi_signed_out') });

/** PentAGI responds with 403 to three different things, and only the body tells them apart. */
export function explainRefusal(error: unknown, privilege: string) {
  if (!(error instanceof ServerError) || !hasStatus(error, 403)) return error;
  if (error.body === '') {
    return new ServerError({ cause: 'refused', text: msg('pentagi_origin_refused') });
  }
  if (error.body.includes('"AuthRequired"')) return signedOut();
  return error.body.includes('"NotPermitted"') ? lacking(privilege) : error;
}

/** GraphQL's errors come with a 200. From v2.2 on, a refusal doesn't name the `privilege`. */
export function graphqlError(message: string, privilege: string) {
  const named = message.match(/^requested permission '(.+)' not found/)?.[1];
  if (named) return lacking(named);
  if (message === 'authentication required') return signedOut();
  if (message === 'not permitted') {
    return new ServerError({ cause: 'refused', text: msg('pentagi_not_permitted', privilege) });
  }
  const detail = clip(message, 200);
  return new ServerError({ cause: 'server-error', text: msg('pentagi_error'), detail }, message);
}

/**
 * A flow that the server has not loaded can be read, but not stopped or started. From v2.2 on, that
 * includes one that is being set up, and GraphQL's words for it are a bare "not found".
 */
export function explainUnloaded(error: unknown, text: Message) {
  const isUnloaded = error instanceof ServerError && /flow not found|^not found$/.test(error.body);
  return isUnloaded ? new ServerError({ cause: 'refused', text }) : error;
}
