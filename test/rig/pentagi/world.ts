import { Flow } from './flow.ts';
import { createTables } from './tables.ts';

const privilegesOf = (kinds, actions) =>
  kinds.flatMap((kind) => actions.map((action) => `${kind}.${action}`));

/** Everything that the stand-in knows. Tests arrange a scene through it, and read it back. */
export function createWorld(version) {
  const flows = new Map();
  let lock = Promise.resolve();

  const world = {
    version,
    tables: createTables(),
    logins: new Set(),
    privileges: new Set([
      ...privilegesOf(['flows', 'assistants'], ['view', 'create', 'edit', 'delete']),
      ...privilegesOf(['tasks', 'subtasks', 'toolcalls', 'msglogs', 'assistantlogs'], ['view']),
      'settings.view',
      'usage.view',
    ]),
    /** Every change that a client asked for, such as `stop flow 3`, in order. */
    commands: [],

    addFlow(title, options) {
      const flow = new Flow(world, title, options);
      flows.set(flow.id, flow);
      return flow;
    },
    /** Begins a flow's set-up, which before v2.2 holds the lock. Returns a way to finish it. */
    setUpFlow(title, options) {
      const fields = { status: 'created', container: false, loaded: false, ...options };
      const flow = Object.assign(world.addFlow(title, fields), { isBeingSetUp: true });
      let finish;
      const done = new Promise((resolve) => {
        finish = resolve;
      }).then(() => {
        Object.assign(flow, { isBeingSetUp: false, loaded: true }).startTask(title);
      });
      world.locked(() => done);
      return finish;
    },
    flow: (id) => flows.get(Number(id)),
    flows: () => [...flows.values()],
    /** A soft delete: the flow's tool calls and logs are still listed. */
    deleteFlow: (id) => flows.delete(id),

    /** Before v2.2, one lock guards the flows of all users. Every change waits for it; reads don't. */
    async locked(work = () => {}) {
      if (version.setsUpSideBySide) return work();
      const result = lock.then(work);
      lock = result.catch(() => {});
      return result;
    },
  };
  return world;
}
