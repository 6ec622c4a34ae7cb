import { startBrowser } from '../rig/browser.ts';

export const trials = 20;

/** Runs `measure` with all that it starts, and closes them after. */
export const part = (measure) => async (row) => {
  const started = [];
  const own = async (starting) => started[started.push(await starting) - 1];
  const browser = ({ name = 'chromium', ...options } = {}) => own(startBrowser(name, options));
  try {
    await measure({ row, own, browser });
  } finally {
    for (const resource of started.reverse()) await resource.close();
  }
};

export function spread(samples) {
  const sorted = samples.toSorted((a, b) => a - b);
  const at = (share) => Math.round(sorted[Math.ceil(share * sorted.length) - 1]);
  return {
    median: at(0.5),
    p95: at(0.95),
    toString: () => `median ${at(0.5)} ms, p95 ${at(0.95)} ms`,
  };
}

/** In the page: the time from the next click until `isDone()`, or undefined after `limitMs`. */
export async function timeClick(tab, click, isDone, limitMs = 20_000) {
  const { page } = tab;
  // As a person does.
  tab.holdMs = 80;
  await page.evaluate(`void (window.timed = new Promise((resolve) => {
    addEventListener('click', ({ timeStamp }) => {
      const observer = new MutationObserver(() => (${isDone})() && end(performance.now() - timeStamp));
      const end = (ms) => { observer.disconnect(); resolve(ms); };
      observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      setTimeout(end, ${limitMs});
    }, { capture: true, once: true });
  }))`);
  await click();
  return page.evaluate(() => window.timed);
}

/** Samples a page's main thread during `action`, and picks out the time in the extension's code. */
export async function profile({ page }, action) {
  const session = await page.createCDPSession();
  await session.send('Profiler.enable');
  await session.send('Profiler.setSamplingInterval', { interval: 500 });
  await session.send('Profiler.start');
  await action();
  const stopped = await session.send('Profiler.stop');
  await session.detach();
  return timeIn(stopped.profile, (url) => url.startsWith('chrome-extension:'));
}

/** The time in our code and in what it calls, up to any that `isTheirs`, such as a wrapped method. */
export function timeIn({ nodes, samples, timeDeltas, startTime, endTime }, isOurs, isTheirs) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const ours = new Set();
  const walk = ({ id, callFrame, children = [] }, isBelowOurs) => {
    if (isOurs(callFrame.url) || (isBelowOurs && !isTheirs?.(callFrame.url))) ours.add(id);
    for (const child of children) walk(byId.get(child), ours.has(id));
  };
  walk(nodes[0], false);

  const found = { ourMs: 0, longestMs: 0, wallMs: (endTime - startTime) / 1000 };
  let stretchMs = 0;
  for (const [index, id] of samples.entries()) {
    const ms = ours.has(id) ? timeDeltas[index] / 1000 : 0;
    stretchMs = ms > 0 ? stretchMs + ms : 0;
    found.ourMs += ms;
    found.longestMs = Math.max(found.longestMs, stretchMs);
  }
  return found;
}
