import { type Text, text } from '../../text';
import { hasStatus, ServerError, type Trouble, troubleOf } from '../../transport/trouble';

/** The server and the profile don't agree. `advice` names the field to look at. */
export const misread = (advice: Text) => new ServerError({ cause: 'not-understood', text: advice });

/** Points at the profile's `field`, where the general wording would blame the app's version. */
export function explain(error: unknown, field: string): Trouble {
  const trouble = troubleOf(error);
  if (trouble.text || trouble.cause !== 'not-understood') return trouble;
  if (hasStatus(error, 404)) return { ...trouble, text: text('profile_trouble_not_found') };
  const { status } = trouble;
  const key = status ? 'profile_trouble_rejected' : 'profile_trouble_not_json';
  return { ...trouble, text: text(key, field, status ?? '') };
}
