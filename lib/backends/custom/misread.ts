import type { Text } from '../../text';
import { ServerError } from '../../transport/trouble';

/** The server and the profile don't agree. `advice` names the field to look at. */
export const misread = (advice: Text) => new ServerError({ cause: 'not-understood', text: advice });
