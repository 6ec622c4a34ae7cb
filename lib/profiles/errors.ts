import { type Failure, failureOf, hasStatus, ServerError } from '@/lib/model/failure';
import { type Message, msg } from '@/lib/model/message';

/** The server and the profile don't agree. `advice` names the field to look at. */
export const profileError = (advice: Message) =>
  new ServerError({ cause: 'not-understood', text: advice });

/** Points at the profile's `field`, where the general wording would blame the app's version. */
export function explain(error: unknown, field: string): Failure {
  const failure = failureOf(error);
  if (failure.text || failure.cause !== 'not-understood') return failure;
  if (hasStatus(error, 404) && field.startsWith('status')) {
    return { ...failure, text: msg('profile_trouble_not_found') };
  }
  const { status } = failure;
  const key = status ? 'profile_trouble_rejected' : 'profile_trouble_not_json';
  return { ...failure, text: msg(key, field, status ?? '') };
}
