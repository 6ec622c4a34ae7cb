import { LoopDetector } from '@/lib/model/loops/detector';
import type { Fields, SessionInfo, Shell, UserRequest } from '../schema';
import type { Transcript } from './transcript';

export interface ShellOutput {
  size: number;
  /** Lines from near its end. */
  text?: string;
  readAt: number;
  grewAt?: number;
  hasFailed?: boolean;
}

/** What is known of one session. Times are the browser's. */
export interface Entry {
  id: string;
  /** Absent if there is no such session. */
  info?: SessionInfo;
  transcript?: Transcript;
  requests?: UserRequest[];
  /** Set while its permissions and questions can't be read: when they last could, or 0. */
  requestsUnreadSince?: number;
  /** Why it can't be read. */
  error?: unknown;
  /** Its run was found dead, and then found so again. */
  isCutOff?: boolean;

  /** The last event that showed it alive. */
  progressAt?: number;
  askedAt?: number;
  /** By call: what it last said of itself. OpenCode doesn't store that. */
  reports: Map<string, Fields>;
  /** Those of its directory, where a call's own report was missed. */
  shells?: Shell[];
  /** By call. */
  outputs: Map<string, ShellOutput>;
  loops: LoopDetector;
}

/** A copy of the parts of the server's state that are watched. */
export class Cache {
  /** The sessions that run, with their statuses. */
  active = new Map<string, string>();
  readonly entries = new Map<string, Entry>();
  /** By directory. */
  readonly mcpServers = new Map<string, string[]>();

  entry(id: string) {
    const entry: Entry = this.entries.get(id) ?? {
      id,
      reports: new Map(),
      outputs: new Map(),
      loops: new LoopDetector(),
    };
    this.entries.set(id, entry);
    return entry;
  }

  /** Its subagents that run, oldest first. */
  children(id: string) {
    return [...this.active.keys()]
      .map((childId) => this.entry(childId))
      .filter(({ info }) => info?.parentID === id)
      .sort((a, b) => (a.info?.time.busy ?? 0) - (b.info?.time.busy ?? 0));
  }

  runningCalls({ id, transcript }: Entry) {
    const calls = this.active.has(id) ? (transcript?.openCalls ?? []) : [];
    return calls.filter(({ status }) => status === 'running');
  }
}

export const directoryOf = ({ info }: Entry) => info?.location?.directory;
