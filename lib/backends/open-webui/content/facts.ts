import { line } from '@/lib/model/sanitize';
import type { PageFacts } from '../page-facts';

export const composer = '#message-input-container';
/** A question or an approval, which stands on top of the composer. */
const request = `form:has(${composer}) section`;
/** A tool's `confirmation` or `input`. */
const confirmation = 'body > .modal > [role="dialog"][aria-modal]';
/** An MCP server's question. */
const elicitation = 'body > .modal form > p.whitespace-pre-wrap:first-child';
/** By its arrow. */
const queuedPrompt = `form:has(${composer}) path[d^="M13.25 19.25L16.75"]`;

export const chatId = () => /^\/c\/([\w-]+)/.exec(location.pathname)?.[1];

export const questionElement = () =>
  document.querySelector<HTMLElement>([request, confirmation, elicitation].join());

function openDialog(): PageFacts['dialog'] {
  const element = questionElement();
  if (!element) return undefined;
  const mayBeApps = element.matches(confirmation);
  // Its title and its message, without its buttons.
  const parts = mayBeApps
    ? [...element.querySelectorAll(':scope > * > :not(:last-child)')]
    : [element];
  const text = parts.map((part) => line(part.textContent, 300)).join('\n');
  return { text, mayBeApps };
}

/** Returns a way to read the page's facts, which must be called after each change of the page. */
export function followFacts(signal: AbortSignal) {
  let connectedAt = performance.timeOrigin;
  let leftAt = 0;
  let shownId: string | undefined;
  // The page keeps a chat's queue while it shows another.
  const queuedIn = new Set<string>();

  // Its socket can't be seen from here, but it asks for the version each time that connects.
  const requests = new PerformanceObserver((list) => {
    for (const { startTime } of list.getEntriesByName(`${location.origin}/api/version`)) {
      connectedAt = Date.now() - (performance.now() - startTime);
    }
  });
  requests.observe({ type: 'resource' });
  signal.addEventListener('abort', () => requests.disconnect());

  return (): PageFacts => {
    const id = chatId();
    if (shownId && id !== shownId) leftAt = Date.now();
    shownId = id;
    if (id && document.querySelector(queuedPrompt)) queuedIn.add(id);
    else if (id && document.querySelector(composer)) queuedIn.delete(id);
    return { connectedAt, leftAt, dialog: openDialog(), queuedIn: [...queuedIn] };
  };
}
