import type { Dialog } from './reports.ts';

// The internals of pi-web and pi that the companion rests on.

export interface Tool {
  execute(id: string, args: unknown, signal?: AbortSignal, ...rest: unknown[]): Promise<unknown>;
}

export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  arguments?: unknown;
}

export interface Result {
  content?: Block[];
  details?: { sessionId?: string };
  isError?: boolean;
}

export interface Message {
  role: string;
  content?: string | Block[];
  timestamp?: number;
  customType?: string;
  toolCallId?: string;
  toolName?: string;
  details?: Result['details'] & Pick<Entry, 'tokensBefore' | 'firstKeptEntryId'>;
  stopReason?: string;
  errorMessage?: string;
  usage?: { totalTokens?: number; cost?: { total?: number } };
  isError?: boolean;
}

/** A line of a session's file. An extension's message and a compaction have no `message`. */
export interface Entry extends Pick<Message, 'content' | 'usage'> {
  type: string;
  timestamp: string;
  message?: Message;
  tokensBefore?: number;
  firstKeptEntryId?: string;
}

export interface AgentEvent {
  type: string;
  message?: Message;
  assistantMessageEvent?: { type?: string; delta?: string };
  toolCallId?: string;
  parentToolCallId?: string;
  toolName?: string;
  args?: unknown;
  partialResult?: Result;
  result?: Result;
  isError?: boolean;
  attempt?: number;
  maxAttempts?: number;
  delayMs?: number;
  errorMessage?: string;
}

interface Queue {
  messages?: Message[];
}

/** pi-web's wrapper around one of pi's sessions. */
export interface Live {
  inner: {
    isStreaming: boolean;
    isCompacting: boolean;
    isBashRunning: boolean;
    agent: { state: { tools: Tool[] }; steeringQueue?: Queue; followUpQueue?: Queue };
    sessionManager: {
      getBranch(): Entry[];
      getLeafId?(): string | null;
      appendMessage(message: object): void;
    };
    subscribe(listener: (event: AgentEvent) => void): void;
    abort(): Promise<void>;
    prompt?(text: string, options?: { source?: string }): Promise<void>;
    sendCustomMessage?(message: unknown, options?: { triggerTurn?: boolean }): Promise<void>;
    getSteeringMessages?(): string[];
    getFollowUpMessages?(): string[];
    _resolveIdleWait?: () => void;
  };
  activeToolEvents?: Map<string, AgentEvent>;
  pendingUiRequests?: Map<string, Dialog>;
  sessionShutdownEmitted?: boolean;
  send?(command: { type: string; message?: string; streamingBehavior?: string }): Promise<unknown>;
  onEvent?(listener: unknown): unknown;
  isRunning(): boolean;
  shutdown(): Promise<void>;
  destroy(): void;
}

export function isKnownShape(value: unknown): value is Live {
  const live = value as Partial<Live> | undefined;
  const inner = live?.inner;
  const methods = [
    live?.isRunning,
    live?.shutdown,
    live?.destroy,
    inner?.subscribe,
    inner?.abort,
    inner?.sessionManager?.getBranch,
    inner?.sessionManager?.appendMessage,
  ];
  const hasTools = Array.isArray(inner?.agent?.state?.tools);
  return hasTools && methods.every((method) => typeof method === 'function');
}

export const textOf = (content: Message['content']) =>
  Array.isArray(content) ? content.map((block) => block?.text ?? '').join('') : (content ?? '');

export const isTurn = (message: unknown) => /^(assistant|user)$/.test(Object(message).role);

/** A copy in which `cut` has shortened every text. */
export const shortened = (value: unknown, cut: (text: string) => string): unknown =>
  JSON.parse(JSON.stringify(value ?? null, (_, one) => (typeof one === 'string' ? cut(one) : one)));

/** The calls of the last reply that have no result, and when that reply was recorded. */
export function unansweredCalls({ inner }: Live) {
  const entries = inner.sessionManager.getBranch().filter(({ message }) => message);
  const at = entries.findLastIndex(({ message }) => isTurn(message));
  const { content, stopReason } = entries[at]?.message ?? {};
  if (!Array.isArray(content) || stopReason === 'aborted' || stopReason === 'error') return [];
  const answered = new Set(entries.slice(at).map(({ message }) => message?.toolCallId));
  const recordedAt = Date.parse(entries[at]?.timestamp ?? '');
  return content
    .filter(({ type, id }) => type === 'toolCall' && !answered.has(id))
    .map(({ id = '', name = '', arguments: args }) => ({ id, name, args, recordedAt }));
}

/** Puts `wrap` in front of one object's method, until `lifetime` aborts. */
export function intercept<Owner extends object, Name extends keyof Owner>(
  owner: Owner,
  name: Name,
  lifetime: AbortSignal,
  wrap: (original: NonNullable<Owner[Name]>) => Owner[Name],
) {
  if (typeof owner[name] !== 'function') return;
  const original = owner[name].bind(owner);
  const wrapped = wrap(original) as typeof original;
  Reflect.set(owner, name, (...args: unknown[]) =>
    (lifetime.aborted ? original : wrapped)(...args),
  );
}
