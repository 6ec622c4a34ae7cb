import type { Session } from '@/lib/model/snapshot';

// What the background half tells the content half. Texts are clipped, and times are the browser's.

export type Status = 'created' | 'running' | 'waiting' | 'finished' | 'failed';

export const automationId = 'automation';
export const assistantActorId = (id: number) => `assistant-${id}`;
export const assistantIdOf = (actorId: string) => actorId.match(/^assistant-(\d+)$/)?.[1];

export type Remedy = 'fresh' | 'start' | 'discard';

declare module '@/lib/model/action' {
  interface Actions extends Record<Remedy | 'finish', true> {}
}

export interface Step {
  id: number;
  title: string;
  status: Status;
  result: string;
}

export interface Task extends Step {
  subtasks: (Step & { description: string })[];
}

export type WaitOutcome =
  'run-ended' | 'timed-out' | 'nothing-running' | 'no-tasks' | 'cancelled' | 'failed' | 'other';

export interface WaitReport {
  id: number;
  outcome: WaitOutcome;
  limitMs: number;
  endedAt: number;
  /** The task that was waited for. */
  taskId?: number;
  result: string;
}

export interface FlowDetails {
  status: Status | 'deleted';
  provider: string;
  /** The name of its container, while that runs. */
  container?: string;
  /** Its set-up got so far that input may start it. */
  isStartable?: boolean;
  /** It is known, and not merely likely, that its set-up will never finish. */
  isSetUpOver?: boolean;
  /** Its open calls were read: it runs, on v2.1.0 or later. */
  listsCalls: boolean;
  /** The flow that a remedy made in place of this one. */
  successorId?: number;
  /** Only for a flow that a tab shows. */
  contents?: {
    tasks: Task[];
    /** Oldest first. */
    messages: { id: number; text: string; subtaskId?: number }[];
    wait?: WaitReport;
  };
}

/** Empty for a flow that has never been read whole. */
export const detailsOf = ({ details = {} }: Pick<Session, 'details'>) =>
  details as Partial<FlowDetails>;

/** A line for a shell. The name is the server's, so anything but a plain one is quoted. */
export const listProcesses = (container: string) =>
  /^\w[\w.-]*$/.test(container)
    ? `docker top ${container}`
    : `docker top -- '${container.replaceAll("'", `'\\''`)}'`;
