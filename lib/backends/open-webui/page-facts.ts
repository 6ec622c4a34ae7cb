/** What only the page knows. Its times are the browser's. */
export type PageFacts = {
  /** When its socket last connected, and so got a new id. */
  connectedAt: number;
  /** When it last left a chat. A dialog that comes for a chat that it doesn't show is dropped. */
  leftAt: number;
  /** The app asks its own questions, such as "Delete chat?", in the same dialog as a tool. */
  dialog?: { text: string; mayBeApps: boolean };
  /** The chats with prompts that the page will send as soon as their reply ends. */
  queuedIn: string[];
};

/** Stands for a temporary chat that runs. The server doesn't store one, so it can't be read. */
export const temporaryId = 'temporary';
