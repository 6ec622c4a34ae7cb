// Unstick's companion: a pi extension that makes Stop work in pi-web.
//
// A tool that ignores its abort signal is abandoned a moment after the abort, with an error result.
//
//   /unstick settle [session…]   frees sessions that hang where an abort can't reach
//   /unstick skip <call>         fails one tool call, and lets the agent carry on
//   /unstick repair              closes the calls that a restart left open
//   /unstick remove              deletes this file
//
// It rests on pi-web's internals, and does nothing where they differ or in the pi terminal program.
// It is one file so that it can be read, copied and deleted as one.

import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const version = 1;
/** How long a tool, or an extension's shutdown hook, gets to end by itself. */
const graceMs = 250;

const words = {
  stopped: 'Stopped by the user. The call did not end by itself, so its process may still run.',
  skipped: 'The user skipped this call because it was taking too long. Carry on without it.',
  lost: 'Stopped by the user. This call had ended or not yet begun, and no result was kept.',
  interrupted: 'The server was restarted during this call, so its outcome is not known.',
};

interface Pi {
  on(event: 'session_start', handler: () => void): void;
  registerCommand(
    name: string,
    command: { description: string; handler(args: string, context: Context): Promise<void> },
  ): void;
}

interface Context {
  sessionManager: { getSessionId(): string };
}

interface Tool {
  execute(id: string, args: unknown, signal?: AbortSignal, ...rest: unknown[]): Promise<unknown>;
}

interface Result {
  content?: unknown[];
  details?: unknown;
  isError?: boolean;
}

interface Message {
  role: string;
  content?: string | { type: string; id?: string; name?: string }[];
  toolCallId?: string;
  stopReason?: string;
}

interface AgentEvent {
  type: string;
  toolCallId?: string;
  result?: Result;
  isError?: boolean;
}

/** pi-web's wrapper around one of pi's sessions. */
interface Live {
  inner: {
    isStreaming: boolean;
    isCompacting: boolean;
    agent: { state: { tools: Tool[] } };
    sessionManager: {
      getBranch(): { message?: Message }[];
      appendMessage(message: object): void;
    };
    subscribe(listener: (event: AgentEvent) => void): void;
    abort(): Promise<void>;
    _resolveIdleWait?: () => void;
  };
  activeToolEvents?: Map<string, unknown>;
  sessionShutdownEmitted?: boolean;
  isRunning(): boolean;
  shutdown(): Promise<void>;
  destroy(): void;
}

interface Shared {
  isRemoved: boolean;
  guarded: WeakSet<Tool>;
  /** The calls in flight, each with its way out. */
  skips: WeakMap<Live, Map<string, AbortController>>;
  /** pi records a parallel batch only once all of it has ended. These ended early. */
  finished: WeakMap<Live, Map<string, Result>>;
}

const globals = globalThis as { __piSessions?: unknown; __unstickCompanion1?: Shared };

// pi loads a copy of this file for each project, and all must see the same calls.
globals.__unstickCompanion1 ??= {
  isRemoved: false,
  guarded: new WeakSet(),
  skips: new WeakMap(),
  finished: new WeakMap(),
};
const shared = globals.__unstickCompanion1;

function isKnownShape(value: unknown): value is Live {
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

function liveSessions() {
  const all = globals.__piSessions instanceof Map ? [...globals.__piSessions] : [];
  return new Map<string, Live>(all.filter(([, live]) => isKnownShape(live)));
}

function guard(tool: Tool, skips: Map<string, AbortController>) {
  if (shared.guarded.has(tool) || typeof tool.execute !== 'function') return;
  shared.guarded.add(tool);
  const execute = tool.execute.bind(tool);

  const guarded: Tool['execute'] = async (id, args, signal, ...rest) => {
    if (shared.isRemoved) return execute(id, args, signal, ...rest);
    const skip = new AbortController();
    const ending = AbortSignal.any(signal ? [signal, skip.signal] : [skip.signal]);
    const { promise: abandoned, reject } = Promise.withResolvers<never>();
    const abandon = () => setTimeout(() => reject(new Error(words.stopped)), graceMs);
    if (ending.aborted) abandon();
    ending.addEventListener('abort', abandon);
    skips.set(id, skip);
    try {
      return await Promise.race([abandoned, execute(id, args, ending, ...rest)]);
    } catch (error) {
      throw skip.signal.aborted ? new Error(words.skipped) : error;
    } finally {
      ending.removeEventListener('abort', abandon);
      skips.delete(id);
    }
  };
  Reflect.set(tool, 'execute', guarded);
}

/** Takes in every session of the server, since subagents load no extensions of their own. */
function adoptSessions() {
  for (const live of liveSessions().values()) {
    if (shared.skips.has(live)) continue;
    const skips = new Map<string, AbortController>();
    const finished = new Map<string, Result>();
    shared.skips.set(live, skips);
    shared.finished.set(live, finished);

    live.inner.subscribe(({ type, toolCallId, result, isError }) => {
      if (type === 'message_update' || shared.isRemoved) return;
      if (type === 'turn_end') finished.clear();
      if (type === 'tool_execution_end' && toolCallId)
        finished.set(toolCallId, { ...result, isError });
      for (const tool of live.inner.agent.state.tools) guard(tool, skips);
      adoptSessions();
    });
  }
}

function openCalls({ inner }: Live) {
  const messages = inner.sessionManager.getBranch().flatMap(({ message }) => message ?? []);
  const at = messages.findLastIndex(({ role }) => role === 'assistant' || role === 'user');
  const { content, stopReason } = messages[at] ?? {};
  if (!Array.isArray(content) || stopReason === 'aborted' || stopReason === 'error') return [];
  const answered = new Set(messages.slice(at).map(({ toolCallId }) => toolCallId));
  return content.filter(({ type, id }) => type === 'toolCall' && !answered.has(id));
}

function closeCalls(live: Live, reasonFor: (id: string) => string) {
  for (const { id = '', name } of openCalls(live)) {
    const failure = { content: [{ type: 'text', text: reasonFor(id) }], isError: true };
    const {
      content = [],
      details,
      isError,
    }: Result = shared.finished.get(live)?.get(id) ?? failure;
    live.inner.sessionManager.appendMessage({
      role: 'toolResult',
      toolCallId: id,
      toolName: name,
      content,
      details,
      isError: isError ?? false,
      timestamp: Date.now(),
    });
  }
}

/** Unloads a session, which pi-web loads afresh from its file when it is next used. */
async function settle(live: Live) {
  const inFlight = live.activeToolEvents && new Set(live.activeToolEvents.keys());
  live.inner.abort().catch(() => {});
  // A hook that returns late would otherwise start the agent, where nobody could see or stop it.
  const refuse = () => Promise.reject(new Error(words.stopped));
  Object.assign(live.inner.agent, { prompt: refuse, continue: refuse });

  // Extensions may share one helper process between sessions and end it on any shutdown.
  const others = [...liveSessions().values()].filter((other) => other !== live);
  if (others.some(({ inner }) => inner.isStreaming)) live.sessionShutdownEmitted = true;
  await Promise.race([live.shutdown().catch(() => {}), delay(graceMs)]);
  live.destroy();

  // Only now, when the abandoned run can no longer write a second result.
  closeCalls(live, (id) => (inFlight?.has(id) === false ? words.lost : words.stopped));
  // Each Stop that was ignored is still waiting, and holds one of the page's six connections.
  live.inner._resolveIdleWait?.();
}

const ownFile = () => fileURLToPath(import.meta.url);

/** Moves an uploaded copy to where pi loads extensions from. */
function install() {
  const agentDir = process.env.PI_CODING_AGENT_DIR?.replace(/^~(?=$|[\\/])/, homedir());
  const folder = join(agentDir || join(homedir(), '.pi', 'agent'), 'extensions');
  mkdirSync(folder, { recursive: true });
  copyFileSync(ownFile(), join(folder, 'unstick.ts'));
  rmSync(ownFile());
}

async function obey([verb, ...rest]: string[], ownId: string, isSetup: boolean) {
  const sessions = liveSessions();
  const own = sessions.get(ownId);
  // Its own session counts as running for as long as this command does.
  const isBusy = (live: Live) =>
    live === own ? live.inner.isStreaming || live.inner.isCompacting : live.isRunning();

  if (verb === 'settle') {
    for (const id of rest.length > 0 ? rest : [ownId]) {
      const live = sessions.get(id);
      if (live && isBusy(live)) await settle(live);
    }
  } else if (verb === 'skip') {
    const [callId = '', sessionId = ownId] = rest;
    const live = sessions.get(sessionId);
    if (live) shared.skips.get(live)?.get(callId)?.abort();
  } else if (verb === 'repair') {
    if (!own || isBusy(own)) return;
    closeCalls(own, () => words.interrupted);
    own.sessionShutdownEmitted = true;
    own.destroy();
  } else if (verb === 'install' && isSetup) install();
  else if (verb === 'remove') {
    rmSync(ownFile(), { force: true });
    shared.isRemoved = true;
  } else throw new Error('Usage: /unstick settle [session…] | skip <call> | repair | remove');
}

export default function companion(pi: Pi) {
  if (!(globals.__piSessions instanceof Map)) return;
  shared.isRemoved = false;
  // An uploaded copy runs beside the installed one for a moment, so it needs a name of its own.
  const isSetup = basename(ownFile()) === 'unstick-setup.ts';
  pi.on('session_start', adoptSessions);
  pi.registerCommand(isSetup ? 'unstick-setup' : 'unstick', {
    description: `Unstick companion v${version}: settle, skip, repair or remove`,
    handler: (args, { sessionManager }) =>
      obey(args.trim().split(/\s+/), sessionManager.getSessionId(), isSetup),
  });
}
