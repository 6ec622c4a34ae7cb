import { second } from '@/lib/model/time';
import { onUse } from './on-use';

/** A page that streams changes all the time, but seldom shows another session unless it is used. */
const leastGapsMs = { inUse: 300, leftAlone: second };
const inUseMs = 5 * second;

/** Calls `look` after the page changes, throttled. The observer is off while a call is pending. */
export function onPageChange(look: () => void, signal: AbortSignal) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let lookedAt = 0;
  let usedAt = performance.now();
  const observer = new MutationObserver(schedule);

  function run() {
    timer = undefined;
    lookedAt = performance.now();
    look();
    if (signal.aborted) return;
    observer.observe(document.documentElement, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ['class', 'title', 'data-icon', 'data-theme', 'data-color-scheme'],
    });
  }
  function schedule() {
    observer.disconnect();
    const now = performance.now();
    const gapMs = leastGapsMs[now - usedAt < inUseMs ? 'inUse' : 'leftAlone'];
    timer ??= setTimeout(run, lookedAt + gapMs - now);
  }
  function noteUse() {
    usedAt = performance.now();
    if (!timer) return;
    clearTimeout(timer);
    timer = undefined;
    schedule();
  }

  onUse(noteUse, signal);
  for (const type of ['resize', 'popstate', 'hashchange', 'focus', 'blur', 'input', 'scroll']) {
    addEventListener(type, schedule, { signal, capture: true, passive: true });
  }
  // Not left to a timer, which a hidden tab may not run for a minute.
  document.addEventListener('visibilitychange', ({ isTrusted }) => isTrusted && look(), { signal });
  signal.addEventListener('abort', () => {
    observer.disconnect();
    clearTimeout(timer);
  });
  run();
}
