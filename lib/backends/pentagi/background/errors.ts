import { hasStatus, ServerError } from '@/lib/model/failure';
import { clip, msg } from '@/lib/model/message';

const lacking = (privilege: string) =>
  new ServerError({ cause: 'refused', text: msg('pentagi_lacks_privilege', privilege) });

/** PentAGI responds with 403 to three different things, and only the body tells them apart. */
export function explainRefusal(error: unknown, privilege: string) {
  if (!(error instanceof ServerError) || !hasStatus(error, 403)) return error;
  if (error.body === '') {
    return new ServerError({ cause: 'refused', text: msg('pentagi_origin_refused') });
  }
  if (error.body.includes('"AuthRequired"')) {
    return new ServerError({ cause: 'signed-out', text: msg('pentagi_signed_out') });
  }
  return error.body.includes('"NotPermitted"') ? lacking(privilege) : error;
}

/** GraphQL's errors come with a 200. */
export function graphqlError(message: string) {
  const privilege = message.match(/^requested permission '(.+)' not found/)?.[1];
  if (privilege) return lacking(privilege);
  const detail = clip(message, 200);
  return new ServerError({ cause: 'server-error', text: msg('pentagi_error'), detail }, message);
}

/** A flow that the server has not loaded can be read, but not stopped or started. */
export function explainUnloaded(error: unknown) {
  const isUnloaded = error instanceof ServerError && error.body.includes('flow not found');
  return isUnloaded ? new ServerError({ cause: 'refused', text: msg('pentagi_unloaded') }) : error;
}
