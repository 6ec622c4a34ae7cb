import { isTurn } from './pi-web.ts';
import { version } from './protocol.ts';
import type { SessionReport, StateReport } from './reports.ts';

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
function outlineOf(report: SessionReport | null | undefined) {
  const { run, transcript, ...rest } = report ?? {};
  const { calls = [], dialogs, retry, isCompacting, queuedImages, progressAt = 0 } = run ?? {};
  const movedAt = Math.max(progressAt, ...calls.map(({ updatedAt = 0 }) => updatedAt));
  const what = [calls.map(({ id }) => id), dialogs, retry, isCompacting, queuedImages, !run];
  const { runId, totals } = transcript ?? {};
  return JSON.stringify([what, runId, totals, Math.floor(movedAt / progressGapMs), rest]);
}

/** Leaves out the messages that were told, but for the last turn, which shows that none is missing. */
function newsOf(report: SessionReport | null = null, told?: SessionReport | null) {
  if (!report?.transcript) return report;
  const { messages } = report.transcript;
  const known = messages.slice(0, messages.indexOf(told?.transcript?.messages.at(-1)) + 1);
  const from = known.length === messages.length ? known.length : known.findLastIndex(isTurn);
  return {
    ...report,
    transcript: { ...report.transcript, messages: messages.slice(Math.max(0, from)) },
  };
}

/**
 * Passes for a session, so that pi-web's own routes carry the companion's reports and commands,
 * behind pi-web's own login. It is in no list of sessions.
 */
export function createCarrier(reporter: Reporter, lifetime: AbortSignal) {
  function onEvent(listener: (event: object) => void) {
    const told: StateReport['sessions'] = {};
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
      const sessions = Object.fromEntries(
        changed.map((id) => [id, newsOf(state.sessions[id], told[id])]),
      );
      for (const id of changed) {
        if (state.sessions[id]) told[id] = state.sessions[id];
        else delete told[id];
      }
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
