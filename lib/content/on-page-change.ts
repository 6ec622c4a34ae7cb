const leastGapMs = 300;

/** Calls `look` after the page changes, throttled. The observer is off while a call is pending. */
export function onPageChange(look: () => void, signal: AbortSignal) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let lookedAt = 0;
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
    timer ??= setTimeout(run, lookedAt + leastGapMs - performance.now());
  }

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
