import { setImmediate } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

// A program that stands in for pi-web around any release of pi's SDK. For each action, it starts a
// session with that word as its prompt, applies it to the first call, and prints the saved messages.

const [sdkPath, ...actions] = process.argv.slice(2);
const { createAgentSession, SessionManager } = await import(pathToFileURL(sdkPath).href);
const sessions = new Map();
globalThis.__piSessions = sessions;

for (const action of actions) {
  const { session } = await createAgentSession();
  const id = session.sessionId;
  sessions.set(id, {
    inner: session,
    isRunning: () => session.isStreaming,
    async shutdown() {},
    destroy() {
      sessions.delete(id);
      session.dispose();
    },
  });
  await session.bindExtensions({});

  const { promise: called, resolve } = Promise.withResolvers();
  session.subscribe((event) => event.type === 'tool_execution_start' && resolve(event.toolCallId));
  const run = session.prompt(action);
  const callId = await called;
  // pi enters the tool a few promises after that event.
  await setImmediate();

  if (action === 'abort') await session.abort();
  else await session.prompt(action === 'skip' ? `/unstick skip ${callId}` : '/unstick settle');
  if (sessions.has(id)) await run;

  const entries = SessionManager.open(session.sessionFile).getBranch();
  console.log(JSON.stringify(entries.flatMap(({ message }) => message ?? [])));
}
