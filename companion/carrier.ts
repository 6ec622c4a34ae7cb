import { type SessionReport, type StateReport, version } from './protocol.ts';

const tickMs = 500;
/** The processes' vital signs are told this often. It is also the heartbeat. */
const ticksPerBeat = 8;
/** Mere progress is told at most this often. */
const progressGapMs = 2000;

export interface Reporter {
  /** `isFull` adds what only a stop needs. */
  state(isFull: boolean): StateReport;
  sample(): void;
  obey(words: string[]): Promise<void>;
  claim(sessionId: string, key: string, claimant: string): boolean;
}

/** What is worth telling at once. */
const outlineOf = (report: SessionReport | null | undefined) => {
  const { run, ...rest } = report ?? {};
  const {
    runId,
    calls = [],
    dialogs,
    retry,
    isCompacting,
    queuedImages,
    progressAt = 0,
  } = run ?? {};
  const movedAt = Math.max(progressAt, ...calls.map(({ updatedAt = 0 }) => updatedAt));
  const what = [runId, calls.map(({ id }) => id), dialogs, retry, isCompacting, queuedImages];
  return JSON.stringify([what, Math.floor(movedAt / progressGapMs), rest]);
};

/**
 * Passes for a session, so that pi-web's own routes carry the companion's reports and commands,
 * behind pi-web's own login. It is in no list of sessions.
 */
export function createCarrier(reporter: Reporter, lifetime: AbortSignal) {
  function onEvent(listener: (event: object) => void) {
    let told: StateReport['sessions'] = {};
    let running = '';
    let ticks = 0;

    function tick() {
      const isBeat = ticks++ % ticksPerBeat === 0;
      if (isBeat) reporter.sample();
      const state = reporter.state(false);
      const view = isBeat ? JSON.stringify : outlineOf;
      const changed = Object.keys({ ...told, ...state.sessions }).filter(
        (id) => !state.sessions[id] || !told[id] || view(state.sessions[id]) !== view(told[id]),
      );
      if (!isBeat && changed.length === 0 && running === state.running.join()) return;
      const sessions = Object.fromEntries(changed.map((id) => [id, state.sessions[id] ?? null]));
      told = Object.fromEntries(Object.entries({ ...told, ...sessions }).filter(([, it]) => it));
      running = state.running.join();
      listener({ type: 'unstick', version, ...state, sessions });
    }

    function safeTick() {
      try {
        if (!lifetime.aborted) return tick();
      } catch (error) {
        // A throw in a timer would end the server.
        console.error('[unstick]', error);
      }
      clearInterval(timer);
      listener({ type: 'unstick_gone' });
    }
    const timer = setInterval(safeTick, tickMs).unref();
    safeTick();
    return () => clearInterval(timer);
  }

  return {
    onEvent,
    isStreaming: false,
    isAlive: () => true,
    isRunning: () => false,
    async send({ type, words }: { type: string; words?: string[] }) {
      const [sessionId = '', key = '', claimant = ''] = words ?? [];
      if (type === 'claim') return reporter.claim(sessionId, key, claimant);
      if (type === 'get_state') reporter.sample();
      else if (type === 'unstick' && Array.isArray(words)) await reporter.obey(words.map(String));
      else throw new Error("This is Unstick's companion, not a session");
      return { version, ...reporter.state(true) };
    },
  };
}
