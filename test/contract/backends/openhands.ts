import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { borrowApp } from '../../rig/borrow.ts';
import chat from '../../rig/openhands/chat.ts';
import { until } from '../../rig/until.ts';

export default async function start() {
  const app = await borrowApp('openhands');
  // A stop that comes before the command has begun misses it, and the command keeps its thread.
  const marker = (prompt) => join(app.home, prompt);
  const hang = (prompt) => ({ calls: [chat.shell(`touch '${marker(prompt)}'; sleep 3600`)] });
  const begins = (prompt) => until('the command has begun', () => existsSync(marker(prompt)));
  return {
    origin: app.origin,
    route: app.route,
    tool: chat.hungCall[0],
    stops: /^POST \/api\/conversations\/[\w-]+\/interrupt \{\}$/,
    accepted: { success: true },
    async hang(title) {
      const id = await app.run(title, hang(title));
      // Calls that earlier tests left hanging would use up a small machine's threads.
      onTestFinished(app.reset);
      await begins(title);
      return id;
    },
    neighbour: (title) => app.run(title, { stall: true }),
    async hangAgain(id, prompt) {
      app.model.script(prompt, hang(prompt));
      await app.send(id, prompt);
      await begins(prompt);
    },
    end: app.interrupt,
    isRunning: app.isRunning,
    record: app.events,
    close: app.close,
  };
}
