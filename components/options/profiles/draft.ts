export interface Draft {
  title: string;
  source: string;
  /** Where the profile that is being edited is saved. */
  origin?: string;
}

// `localStorage` writes at once, so the last key before the tab closes is kept too.
const key = 'profileDraft';

/** What was typed in the editor, and neither saved nor cancelled. */
export const unsavedDraft = (): Draft | undefined =>
  JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined;

export const keepDraft = (draft: Draft) => localStorage.setItem(key, JSON.stringify(draft));

export const dropDraft = () => localStorage.removeItem(key);
