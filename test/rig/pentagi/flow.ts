import { Assistant } from './assistant.ts';
import { Run } from './run.ts';

const PLAN = ['Scan the ports', 'Probe the web service', 'Write up the findings'];

/** A flow and its automation. Tests play the part of the model by calling these methods. */
export class Flow {
  assistants = [];

  /** `loaded: false` is a flow that the server doesn't hold in memory. */
  constructor(world, title, { status = 'waiting', container = true, loaded = true, ago } = {}) {
    this.world = world;
    this.tables = world.tables;
    this.loaded = loaded;
    const provider = { name: 'scripted' };
    this.row = this.tables.insert('flows', { title, status, provider }, ago);
    this.id = this.row.id;
    this.row.terminals = container
      ? [{ name: `pentagi-terminal-${this.id}`, connected: true }]
      : [];
  }

  startTask(input, { plan = PLAN, ago } = {}) {
    const common = { result: '', flow_id: this.id };
    const task = { ...common, title: input, input, status: 'running' };
    this.task = this.tables.insert('tasks', task, ago);
    [this.subtask] = plan.map((title) => {
      const fields = { title, description: `${title} of the lab host.`, status: 'created' };
      return this.tables.insert('subtasks', { ...common, ...fields, task_id: this.task.id }, ago);
    });
    return this.resume(input, { ago });
  }

  /** The flow runs before its new task has a row. A task that gets no plan stays `created`. */
  beginPlanning(input) {
    const task = { title: input, input, status: 'created', result: '', flow_id: this.id };
    if (input) this.task = this.tables.insert('tasks', task);
    const setStatus = (status) => this.tables.update(this.row, { status });
    setStatus('running');
    this.run = new Run(this.world, { flow_id: this.id }, () => setStatus('waiting'));
    return this;
  }

  resume(input, { ago } = {}) {
    this.log('input', input, { ago });
    this.#setStatus('running', ago);
    this.run = new Run(this.world, this.#keys(), () => this.#setStatus('waiting'));
    return this;
  }

  input(text) {
    return this.task?.status === 'waiting' ? this.resume(text) : this.startTask(text);
  }

  call(name, args, options) {
    if (args.message) this.log('thoughts', args.message, options);
    return this.run.call(name, args, options);
  }

  log(type, message, { ago } = {}) {
    this.tables.insert('msglogs', { type, message, result: '', ...this.#keys() }, ago);
  }

  ask(question, { ago } = {}) {
    this.log('ask', question, { ago });
    this.#setStatus('waiting', ago);
    this.run.finish();
    return this;
  }

  /** The flow itself goes back to `waiting`, however its task ended. */
  endTask(status, result, { ago } = {}) {
    this.tables.update(this.subtask, { status, result }, ago);
    this.tables.update(this.task, { status, result }, ago);
    this.tables.update(this.row, { status: 'waiting' }, ago);
    this.run.finish();
    return this;
  }

  /** A server restart: the task resumes, assistants go idle, and open calls stay `running`. */
  restart({ ago } = {}) {
    for (const assistant of this.assistants) assistant.restart({ ago });
    if (!this.run?.active) return;
    this.run.abandon();
    this.#setStatus('running', ago);
    this.run = new Run(this.world, this.#keys(), () => this.#setStatus('waiting'));
  }

  addAssistant(title, options) {
    const assistant = new Assistant(this, title, options);
    this.assistants.push(assistant);
    return assistant;
  }

  async stop() {
    return !this.run?.active || this.run.stop(this.world.version.flowStopTimeoutMs);
  }

  /** As after half a minute of 429s. It leaves the same statuses as a stop, but cancels no call. */
  die() {
    this.run.die();
  }

  #keys() {
    return { flow_id: this.id, task_id: this.task.id, subtask_id: this.subtask.id };
  }

  #setStatus(status, ago) {
    for (const row of [this.subtask, this.task, this.row]) this.tables.update(row, { status }, ago);
  }
}
