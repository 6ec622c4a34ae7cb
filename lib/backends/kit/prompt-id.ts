import { digest } from '@/lib/model/digest';

/**
 * The message id for a Continue, where the sender chooses it. Every browser makes the same one, and
 * it sorts straight after the ended run's last message, whatever the browser's clock says.
 */
export const promptIdAfter = (lastMessageId: string, key: string) => lastMessageId + markOf(key);

/** Whether a message is that Continue. */
export const isPromptFor = (key: string, messageId = '') => messageId.endsWith(markOf(key));

const markOf = (key: string) => `U${digest(key)}`;
