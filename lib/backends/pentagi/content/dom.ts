// All that is known of PentAGI's page. Each selector fits every supported version.

export const messageField = 'textarea[name="message"]';
/** Its label is no help: none on v2.0.0, then "Cancel", and "Stop" from v2.2 on. */
export const stopButton = `form:has(${messageField}) button[type="button"].bg-destructive`;

const flowIdIn = (path: string | null) => path?.match(/^\/flows\/(\d+)\/?$/)?.[1];

export const openFlowId = () => flowIdIn(location.pathname);

export const composer = () => document.querySelector(`form:has(${messageField})`);

export interface Place {
  kind: 'header' | 'sidebar' | 'row';
  flowId: string;
  parent: Element;
}

function place(kind: Place['kind'], flowId?: string, parent?: Element | null): Place[] {
  return flowId && parent ? [{ kind, flowId, parent }] : [];
}

/** Rows have no link or id attribute. A badge joins the title's cell, as the status can be hidden. */
function rowPlaces() {
  if (!/^\/flows\/?$/.test(location.pathname)) return [];
  return [...document.querySelectorAll('tbody td:first-child div.font-mono')].flatMap((id) =>
    place('row', id.textContent?.match(/^\d+$/)?.[0], id.closest('td')?.nextElementSibling),
  );
}

/** Everywhere that the page names a flow. */
export function flowPlaces() {
  const title = document.querySelector('header nav[aria-label="breadcrumb"] [aria-current="page"]');
  const links = document.querySelectorAll('a[data-sidebar="menu-button"][href^="/flows/"]');
  return [
    ...place('header', openFlowId(), title?.parentElement),
    ...[...links].flatMap((link) => place('sidebar', flowIdIn(link.getAttribute('href')), link)),
    ...rowPlaces(),
  ];
}

/**
 * Whose composer is in view, as a place among the flow's actors: 0 for the automation, and from 1
 * for an assistant, which the page shows only by that number. Undefined for a new assistant.
 */
export function positionInView() {
  const panel = composer()?.closest('[role="tabpanel"]');
  if (panel?.id.endsWith('content-automation')) return 0;
  const number = panel?.querySelector('button[aria-haspopup="dialog"] > span.bg-muted');
  return Number(number?.textContent) || undefined;
}

/** The flow that a toast says "is not completed". */
export function refusedFlowId() {
  const toasts = [...document.querySelectorAll('[data-sonner-toast]')];
  const words = toasts.map(({ textContent }) => textContent).join();
  return words.match(/flow (\d+) is not completed/)?.[1];
}
