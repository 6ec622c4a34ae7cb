import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { inject } from 'vitest';
import { startModel } from './model.ts';

async function askPool(call, body) {
  const url = `${inject('appPool')}/${call}`;
  const response = await fetch(url, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Tests signal to their tools by files in the home folder. */
async function removeGates(home) {
  for (const entry of await readdir(home, { withFileTypes: true })) {
    if (entry.isFile() && !entry.name.startsWith('.')) await rm(join(home, entry.name));
  }
}

/**
 * The real app of `test/rig/<name>/server.ts`, whose `launch` and `drive` make it. Files that ask
 * for the same options get the same server, one after another. `reset` leaves nothing of a test,
 * and `close` gives the server back.
 */
export async function borrowApp(name, options = {}) {
  const { drive } = await import(`./${name}/server.ts`);
  const model = await startModel();
  const { id, server } = await askPool('borrow', { app: name, options, modelPort: model.port });
  const [kill, start] = ['kill', 'start'].map((call) => () => askPool(call, { id }));
  const endBelow = (text) => askPool('endBelow', { id, text });
  const app = drive({ ...server, kill, start, endBelow }, model, options);

  async function reset() {
    await start();
    await app.clear();
    await removeGates(server.home);
    model.forget();
  }

  async function close() {
    try {
      await reset();
      await askPool('giveBack', { id });
    } catch (error) {
      await askPool('discard', { id });
      throw error;
    } finally {
      await model.close();
    }
  }
  return { ...app, reset, close };
}
