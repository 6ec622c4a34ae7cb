const second = 1000;
const forever = Number.POSITIVE_INFINITY;
/** How long pi takes over an abort that works, and the companion over a tool that ignores it. */
const abortMs = { plain: 50, abandoned: 200 };

const text = (value) => [{ type: 'text', text: value }];

// The steps of a run's script.

/** The model is silent. */
export const think = (ms) => (run) => run.wait(ms);

/** The model streams a new word a second, or the same `passage`. */
export const say = (ms, passage?) => async (run) => {
  const message = run.beginMessage();
  for (let left = ms; left > 0; left -= second) {
    await run.wait(Math.min(left, second));
    const delta = passage ?? `word${Math.round(left / second)} `;
    message.content = text(`${message.content[0]?.text ?? ''}${delta}`);
    const assistantMessageEvent = { type: 'text_delta', contentIndex: 0, delta };
    run.progress({ type: 'message_update', assistantMessageEvent });
  }
};

/** The run ends with a reply that holds nothing. */
export const dies = (stopReason, fields?) => (run) => {
  Object.assign(run.beginMessage(), fields);
  run.endMessage(stopReason);
  run.end('itself');
  return new Promise(() => {});
};

export const refused = (errorMessage) => dies('error', { errorMessage });

/** Each later reply of the run costs this much. */
export const costs = (total) => (run) => {
  run.usage = { totalTokens: 1000, cost: { total } };
};

/** The run ends well, with these words. */
export const answers = (words) => dies('stop', { content: text(words) });

/**
 * A tool call that takes `ms`. It prints each `printsEveryMs`, from `silentMs` to `fallsSilentMs`.
 * One that `resists` an abort does so as a `tool`, which the companion abandons, or in a `hook`,
 * which takes a settle.
 */
export const call =
  (toolName, args, options = {}) =>
  async (run) => {
    const { ms = forever, silentMs = 0, printsEveryMs = forever, fallsSilentMs = ms } = options;
    const ids = run.beginCall(toolName, args, options.resists);
    const startedAt = Date.now();
    let output = '';
    if (silentMs > 0) await run.wait(silentMs);
    while (Date.now() + printsEveryMs < startedAt + fallsSilentMs) {
      await run.wait(printsEveryMs);
      output = `${output.slice(-200)}${options.line ?? Date.now()}\n`;
      run.progress({
        type: 'tool_execution_update',
        ...ids,
        partialResult: { content: text(output), details: options.line && { at: Date.now() } },
      });
    }
    await run.wait(startedAt + ms - Date.now());
    run.endCall(options.result ?? `${output}done ${ids.toolCallId}`);
  };

export const bash = (command, options?) => call('bash', { command }, options);
export const hangs = bash('sleep 86400');
export const prints = bash('make', { printsEveryMs: second });
export const neverReturns = call('never_returns', {}, { resists: 'tool' });
export const hangsInHook = bash('ls', { resists: 'hook' });

/** A tool opens a dialog, which the user answers after `ms`. */
export const ask =
  (title, ms = forever) =>
  async (run) => {
    const { toolCallId: id } = run.beginCall('asks_first', {});
    run.dialog = { type: 'extension_ui_request', id, method: 'confirm', title };
    run.progress(run.dialog);
    await run.wait(ms);
    run.progress({ type: 'extension_ui_closed', id });
    run.dialog = undefined;
    run.endCall(`confirmed ${id}`);
  };

export const repeat = (times, ...steps) => Array.from({ length: times }, () => steps).flat();

/** One prompt's work. Its fields are the ground truth that tests hold Unstick's claims against. */
class Run {
  readonly startedAt = Date.now();
  progressAt = Date.now();
  /** The spells of over a second with no progress and no dialog, as `[from, to]`. */
  private readonly pastSilences = [];
  /** Of its prompt, by the server's clock. */
  timestamp;
  endedAt;
  /** `itself`, `abort`, `settle` or `restart`. */
  endedBy;
  /** The requests to stop that reached it. */
  readonly stops = [];
  /** The message being streamed, the call under way and the open dialog. */
  message;
  call;
  dialog;
  /** What each of its replies reports. */
  usage;
  private timer;

  constructor(
    readonly session,
    readonly prompt,
  ) {}

  async play(script) {
    for (const step of script) await step(this);
    this.finish();
  }

  finish() {
    if (this.call) this.endCall('done');
    this.endMessage('stop', text('Done.'));
    this.end('itself');
  }

  wait(ms) {
    return new Promise((resolve) => {
      if (Number.isFinite(ms) && !this.isAborting) this.timer = setTimeout(resolve, ms);
    });
  }

  get silences() {
    const isSilent = !this.dialog && this.endedAt === undefined;
    return isSilent ? [...this.pastSilences, [this.progressAt, Date.now()]] : this.pastSilences;
  }

  progress(event) {
    this.endSilence();
    this.progressAt = Date.now();
    if (this.call && event.type.startsWith('tool_execution')) this.call.lastEvent = event;
    this.session.emit(event);
  }

  beginMessage() {
    if (this.message) return this.message;
    // pi dates a reply by when it asked the model, however long the first token then took.
    const timestamp = this.progressAt + this.session.app.clockOffMs;
    this.message = { role: 'assistant', content: [], timestamp };
    this.progress({ type: 'message_start', message: this.message });
    return this.message;
  }

  endMessage(stopReason, blocks = []) {
    const { content, ...begun } = this.beginMessage();
    const message = {
      ...begun,
      content: [...content, ...blocks],
      stopReason,
      usage: stopReason === 'error' ? { totalTokens: 0 } : { output: 9, ...this.usage },
    };
    this.message = undefined;
    this.session.append(message);
    this.progress({ type: 'message_end', message });
  }

  beginCall(toolName, args, resists?) {
    const ids = { toolCallId: `call-${this.session.messages.length}`, toolName };
    this.endMessage('toolUse', [{ type: 'toolCall', ...ids, input: args }]);
    this.call = { ids, resists };
    this.progress({ type: 'tool_execution_start', ...ids, args });
    return ids;
  }

  endCall(output, isError = false) {
    const { ids } = this.call;
    this.call = undefined;
    this.progress({
      type: 'tool_execution_end',
      ...ids,
      result: { content: text(output) },
      isError,
    });
    this.record({ role: 'toolResult', ...ids, content: text(output), isError });
  }

  record(fields) {
    const message = { ...fields, timestamp: this.session.app.now() };
    this.session.append(message);
    this.progress({ type: 'message_start', message });
    this.progress({ type: 'message_end', message });
    return message;
  }

  abort(request) {
    this.stops.push(request);
    const { resists } = this.call ?? {};
    const isIgnored = resists === 'hook' || (resists && !this.session.hasCompanion);
    if (isIgnored || this.isAborting) return;
    this.isAborting = true;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => {
        if (this.call) this.endCall('Command aborted', true);
        this.endMessage('aborted');
        this.end('abort');
      },
      resists ? abortMs.abandoned : abortMs.plain,
    );
  }

  end(by) {
    clearTimeout(this.timer);
    this.endSilence();
    this.endedAt = Date.now();
    this.endedBy = by;
    this.session.onRunEnd();
  }

  private endSilence() {
    if (this.dialog || Date.now() - this.progressAt <= second) return;
    this.pastSilences.push([this.progressAt, Date.now()]);
  }
}

/** One of pi's sessions. */
export class Session {
  readonly messages = [];
  /** Its file's time of modification. */
  writtenAt;
  readonly runs = [];
  /** The one under way. */
  run;
  /** The follow-ups that wait for it. */
  readonly queue = [];
  /** By prompt, the request that took it off the queue. A restart of the server has none. */
  readonly removals = new Map();
  isLoaded = false;
  hasCompanion = false;
  readonly streams = new Set();
  private idleListeners = [];

  constructor(
    readonly app,
    readonly id,
  ) {}

  get isRunning() {
    return this.run !== undefined;
  }

  load() {
    if (!this.isLoaded) this.hasCompanion = this.app.hasCompanion;
    this.isLoaded = true;
  }

  /** Begins a run, or queues a follow-up behind the one under way. */
  prompt(prompt, ...script) {
    this.load();
    if (script.length > 0) this.app.scripts.set(prompt, script.flat());
    if (this.run) {
      this.queue.push(prompt);
      return this.emit({ type: 'queue_update', steering: [], followUp: this.queue });
    }
    this.emit({ type: 'agent_start' });
    this.begin(prompt);
  }

  append(message) {
    this.messages.push(message);
    this.writtenAt = this.app.now();
  }

  emit(event) {
    for (const send of this.streams) send(event);
  }

  /** What a stream is told when it opens. */
  replay() {
    const { dialog, call, message } = this.run ?? {};
    return [
      { type: 'connected', sessionId: this.id, isStreaming: this.isRunning },
      dialog,
      call?.lastEvent,
      message && { type: 'message_start', message },
    ].filter(Boolean);
  }

  /** Resolves once the session is idle, which may be never. */
  abort(request) {
    if (!this.run) return Promise.resolve();
    this.run.abort(request);
    return new Promise((resolve) => this.idleListeners.push(resolve));
  }

  /** The companion's way out: the call gets an error result, and the session is unloaded. */
  settle(request) {
    const { run } = this;
    if (!run) return;
    run.stops.push(request);
    this.unload(request);
    if (run.call) run.endCall('Stopped by the user.', true);
    run.end('settle');
  }

  clearQueue(request) {
    for (const prompt of this.queue) this.removals.set(prompt, request);
    return this.queue.splice(0);
  }

  unload(request?) {
    this.clearQueue(request);
    this.isLoaded = false;
    for (const send of [...this.streams]) send(undefined);
  }

  /** pi takes up a follow-up even after an abort. */
  onRunEnd() {
    this.run = undefined;
    if (this.queue.length > 0) return this.begin(this.queue.shift());
    this.emit({ type: 'agent_end' });
    this.emit({ type: 'agent_settled' });
    this.app.listVersion++;
    for (const resolve of this.idleListeners.splice(0)) resolve();
  }

  private begin(prompt) {
    const run = new Run(this, prompt);
    this.run = run;
    this.runs.push(run);
    this.app.listVersion++;
    run.timestamp = run.record({ role: 'user', content: text(prompt) }).timestamp;
    void run.play(this.app.scripts.get(prompt) ?? [say(2 * second)]);
  }
}
