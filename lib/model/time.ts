export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

/** Resolves after `ms`, or at once when `signal` aborts. */
export function delay(ms: number, signal?: AbortSignal) {
  return new Promise<void>((resolve) => {
    const done = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', done);
      resolve();
    };
    const timer = setTimeout(done, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', done);
  });
}

/** `4:12`, or `1:04:12` from an hour on. */
export function duration(ms: number) {
  const seconds = Math.max(0, Math.floor(ms / second));
  const pad = (value: number) => String(value).padStart(2, '0');
  const minutes = Math.floor(seconds / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes % 60)}`;
  return `${head}:${pad(seconds % 60)}`;
}

/** Like `AbortSignal.timeout`, but on the same timers as everything else. */
export function timeout(ms: number) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(new DOMException('Timed out', 'TimeoutError')), ms);
  return controller.signal;
}

/** Stops waiting for `work` when `signal` aborts. The work itself goes on. */
export function unlessAborted<Work extends Promise<unknown>>(work: Work, signal: AbortSignal) {
  return new Promise<Awaited<Work>>((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work
      .then((result) => resolve(result as Awaited<Work>), reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

/** `03:12`, and with its day if it is not within about a day. */
export function whenText(at: number) {
  const isNear = Math.abs(at - Date.now()) < 20 * hour;
  const date = isNear ? {} : ({ month: 'short', day: 'numeric' } as const);
  return new Date(at).toLocaleString([], { ...date, hour: 'numeric', minute: '2-digit' });
}
