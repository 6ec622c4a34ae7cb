const CANCELLED = {
  terminal: {
    status: 'finished',
    result:
      "terminal tool 'terminal' handled with error: command execution timeout (context canceled)",
  },
  wait_flow_completion: {
    status: 'failed',
    result:
      'failed to execute handler: wait cancelled — the assistant session was interrupted while waiting for the automation',
  },
};
const CANCELLED_OTHER = { status: 'failed', result: 'failed to execute handler: context canceled' };
const MODEL_FAILED = { status: 'failed', result: 'failed to execute handler: status code: 429' };

/** One task run or assistant turn: the only thing that PentAGI can cancel. */
export class Run {
  #world;
  #keys;
  #onStopped;
  #open = new Set();
  #deaf = false;
  #cancelled = false;
  #end;

  active = true;
  ended = new Promise((resolve) => {
    this.#end = resolve;
  });

  constructor(world, keys, onStopped) {
    this.#world = world;
    this.#keys = keys;
    this.#onStopped = onStopped;
  }

  /** Opens a tool call. A `deaf` one holds up a stop until `release`. */
  call(name, args, { ago, deaf = false } = {}) {
    const { tables } = this.#world;
    const fields = {
      call_id: `call_${tables.rows.toolcalls.length + 1}`,
      status: 'running',
      name,
      args: JSON.stringify(args),
      result: '',
      duration_seconds: 0,
    };
    const row = tables.insert('toolcalls', { ...fields, ...this.#keys }, ago);
    this.#open.add(row);
    this.#deaf ||= deaf;
    return row;
  }

  settle(row, outcome) {
    if (!this.#open.delete(row)) return;
    const duration_seconds = (Date.now() - Date.parse(row.created_at)) / 1000;
    this.#world.tables.update(row, { status: 'finished', duration_seconds, ...outcome });
  }

  /** Cancels at once, then waits. Resolves false on a timeout, which doesn't undo the cancel. */
  async stop(timeoutMs) {
    this.#cancelled = true;
    if (!this.#deaf) this.#unwind();
    return new Promise((resolve) => {
      this.ended.then(() => resolve(true));
      setTimeout(resolve, timeoutMs, false).unref();
    });
  }

  /** The model fails, so any command has ended, and each agent above it fails in turn. */
  die() {
    for (const row of this.#open) this.settle(row, row.name === 'terminal' ? {} : MODEL_FAILED);
    this.#unwind();
  }

  release() {
    this.#deaf = false;
    if (this.#cancelled) this.#unwind();
  }

  finish() {
    for (const row of this.#open) this.settle(row, { result: 'ok' });
    this.abandon();
  }

  /** Ends the run and leaves its calls as they are, as a restart does. */
  abandon() {
    this.#open.clear();
    this.active = false;
    this.#end();
  }

  #unwind() {
    if (!this.active) return;
    if (this.#world.version.settlesCancelledCalls) {
      for (const row of this.#open) this.settle(row, CANCELLED[row.name] ?? CANCELLED_OTHER);
    }
    this.#onStopped();
    this.abandon();
  }
}
