import { effect } from '@preact/signals';
import { t } from '@/lib/platform/i18n';
import { appendToDraft, findDraftField, textOf } from './draft';
import type { PageState } from './page-state';

const keyOf = (sessionId: string) => `unstick draft ${sessionId}`;

/** By session: drafts that Unstick wrote into, and that have not been sent or emptied since. */
const drafts = new Map<string, string>();
let isOurReload = false;
let wouldLoseImages = () => false;

export function keepOverReload(sessionId: string, field: HTMLElement) {
  drafts.set(sessionId, textOf(field));
}

export function reloadWithDraft() {
  if (wouldLoseImages() && !confirm(t('confirm_reload'))) return;
  isOurReload = true;
  location.reload();
}

/**
 * Some apps forget their drafts at a reload. Where Unstick asked for the reload, or handed prompts
 * back into a draft, it carries the text over in the tab's `sessionStorage`.
 */
export function keepDraft({ page, revision, sessionId }: PageState, signal: AbortSignal) {
  function readDraft() {
    const id = page.sessionId();
    const field = id !== undefined && (isOurReload || drafts.has(id)) && findDraftField(page);
    if (!field) return;
    if (textOf(field).trim()) keepOverReload(id, field);
    else drafts.delete(id);
  }

  function save() {
    readDraft();
    for (const [id, text] of drafts) sessionStorage.setItem(keyOf(id), text);
  }

  function restore() {
    revision.value;
    // A page that is being left is hidden, and would take back what it has just saved.
    if (document.hidden) return;
    const { value: id } = sessionId;
    const text = id !== undefined && sessionStorage.getItem(keyOf(id));
    const field = text && findDraftField(page);
    if (!field) return;
    appendToDraft(field, text);
    keepOverReload(id, field);
    sessionStorage.removeItem(keyOf(id));
  }

  if (page.keepsDraft) return;
  wouldLoseImages = () => Boolean(page.composer()?.querySelector('img[src^="blob:"]'));
  // A click or a key may lead to another session, and then the draft can no longer be read.
  for (const type of ['pointerdown', 'keydown']) {
    addEventListener(type, readDraft, { capture: true, signal });
  }
  addEventListener('pagehide', save, { signal });
  signal.addEventListener('abort', effect(restore));
}
