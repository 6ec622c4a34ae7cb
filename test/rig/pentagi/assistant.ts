import { Run } from './run.ts';

const STOP_TIMEOUT_MS = 5_000;
const STREAM_IDLE_MS = 30_000;

function goDuration(seconds) {
  const [h, m, s] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return `${h ? `${h}h` : ''}${h || m ? `${m}m` : ''}${s}s`;
}

/** An assistant of a flow. Its tool calls carry neither a task id nor its own. */
export class Assistant {
  #stream;

  constructor(flow, title, { ago } = {}) {
    this.flow = flow;
    this.tables = flow.tables;
    const fields = { title, status: 'waiting', use_agents: false, flow_id: flow.id };
    this.row = this.tables.insert('assistants', fields, ago);
    this.id = this.row.id;
  }

  begin(input, { ago } = {}) {
    this.tables.update(this.row, { status: 'running' }, ago);
    this.log('input', input, { ago });
    this.run = new Run(this.flow.world, { flow_id: this.flow.id }, () => this.#rest());
    return this;
  }

  call(name, args, options) {
    if (args.message) this.log('thoughts', args.message, options);
    return this.run.call(name, args, options);
  }

  /** Calls `wait_flow_completion`, which settles by itself in each of the ways that it can. */
  wait(args, { ago = 0 } = {}) {
    const { run } = this;
    const row = this.call('wait_flow_completion', args, { ago });
    const end = (result, status = 'finished') => {
      if (row.status !== 'running' || !run.active) return;
      run.settle(row, { status, result });
      this.answer('The wait is over.');
    };
    const asked = Number(args.timeout ?? 0);
    const seconds = asked > 0 ? Math.min(asked, 3600) : 60;
    if (!Number.isInteger(asked)) {
      const cause = `invalid int value: ${args.timeout}`;
      end(`failed to execute handler: failed to parse ${row.name} args: ${cause}`, 'failed');
    } else if (!this.flow.task) {
      end('The automation has not been created yet — no tasks exist.');
    } else if (!this.flow.run.active) {
      end("The automation is not currently running — no task has status 'running'.");
    } else {
      const late = `The automation task is still running after waiting ${goDuration(seconds)}.`;
      setTimeout(end, Math.max(0, seconds - ago) * 1000, late).unref();
      this.flow.run.ended.then(() => end('The automation task has completed.'));
    }
    return row;
  }

  /** One chunk of an answer. Its row stays empty until 30 s have passed without another. */
  stream(chunk, { ago } = {}) {
    this.#stream ??= { row: this.log('answer', '', { ago }), text: '' };
    this.#stream.text += chunk;
    clearTimeout(this.#stream.timer);
    this.#stream.timer = setTimeout(() => {
      this.#stream.row.message = this.#stream.text;
      this.#stream = undefined;
    }, STREAM_IDLE_MS).unref();
    return this;
  }

  answer(text, { ago } = {}) {
    this.log('answer', text, { ago });
    this.run.finish();
    this.#rest(ago);
    return this;
  }

  log(type, message, { ago } = {}) {
    const keys = { flow_id: this.flow.id, assistant_id: this.id };
    return this.tables.insert(
      'assistantlogs',
      { type, message, thinking: '', result: '', ...keys },
      ago,
    );
  }

  restart({ ago }) {
    this.run?.abandon();
    this.#rest(ago);
  }

  async stop() {
    return !this.run?.active || this.run.stop(STOP_TIMEOUT_MS);
  }

  #rest(ago) {
    this.tables.update(this.row, { status: 'waiting' }, ago);
  }
}
