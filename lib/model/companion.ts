import type { Message } from './message';

// What Unstick can install on a server.

export interface CompanionStatus {
  name: Message;
  /** What it is, and where it goes. */
  explanation: Message;
  source: string;
  bundledVersion: number;
  /** Why the installed version is not used. */
  notice?: Message;
  installed?: { version: number; path: string };
  /** Absent where the installed version, or the server's system, can't. */
  endsProcesses?: boolean;
}

/** The installed one is not of its own version. */
export interface CompanionNotice {
  text: Message;
  offersUpdate?: boolean;
}
