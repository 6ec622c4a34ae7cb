import { effect } from '@preact/signals';
import { appendToDraft, draftHas, findDraftField, textOf } from './draft';
import type { PageState } from './page-state';

const keyOf = (sessionId: string) => `unstick draft ${sessionId}`;

/** By session: prompts that Unstick put into the composer, whose only copy may now be there. */
const handedBack = new Map<string, string>();
let isOurReload = false;

export function keepOverReload(sessionId: string, prompts: string) {
  handedBack.set(sessionId, prompts);
}

export function reloadWithDraft() {
  isOurReload = true;
  location.reload();
}

/**
 * Some apps forget the draft at a reload. Where Unstick asked for the reload, or wrote into the
 * draft, it carries the text over in the tab's `sessionStorage`.
 */
export function keepDraft({ page, revision, sessionId }: PageState, lifetime: AbortSignal) {
  function save() {
    const [id, field] = [page.sessionId(), findDraftField(page)];
    if (id === undefined || !field) return;
    const prompts = handedBack.get(id);
    const isKept = isOurReload || (prompts !== undefined && draftHas(field, prompts));
    if (isKept && textOf(field).trim()) sessionStorage.setItem(keyOf(id), textOf(field));
  }

  function restore() {
    revision.value;
    // A page that is being left is hidden, and would take back what it has just saved.
    if (document.hidden) return;
    const { value: id } = sessionId;
    const text = id !== undefined && sessionStorage.getItem(keyOf(id));
    const field = text && findDraftField(page);
    if (!field) return;
    if (!draftHas(field, text)) appendToDraft(field, text);
    keepOverReload(id, text);
    sessionStorage.removeItem(keyOf(id));
  }

  if (page.keepsDraft) return;
  addEventListener('pagehide', save, { signal: lifetime });
  lifetime.addEventListener('abort', effect(restore));
}
