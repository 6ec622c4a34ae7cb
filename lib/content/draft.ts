import type { BackendPage } from './backend';

const editable = 'textarea, [contenteditable]:not([contenteditable=false])';

/** Where the user types, if the page has such a field and it takes text now. */
export function findDraftField(page: BackendPage) {
  const composer = page.composer();
  const field =
    page.draftField?.() ??
    composer?.closest<HTMLElement>(editable) ??
    composer?.querySelector<HTMLElement>(editable);
  return field?.matches(':read-write') && field.checkVisibility() ? field : undefined;
}

export const textOf = (field: HTMLElement) =>
  // biome-ignore lint/performance/useDomNodeTextContent: `textContent` has no line breaks
  field instanceof HTMLTextAreaElement ? field.value : field.innerText;

/** Editors differ in what they make of blank lines and runs of spaces. */
const normalize = (text: string) =>
  `\n${text}\n`.replace(/\s*\n\s*/g, '\n').replace(/[^\S\n]+/g, ' ');

/** Whether the draft has `text` as whole lines. */
export const draftHas = (field: HTMLElement, text: string) =>
  normalize(textOf(field)).includes(normalize(text));

/** Unless it is there, as when the app has restored a draft that got it just before a reload. */
export function appendToDraft(field: HTMLElement, text: string) {
  if (draftHas(field, text)) return;
  const isEmpty = textOf(field).trim() === '';
  const addition = isEmpty ? text : `\n\n${text}`;
  if (field instanceof HTMLTextAreaElement) {
    const { length } = field.value;
    field.setRangeText(addition, length, length, isEmpty ? 'end' : 'preserve');
    field.dispatchEvent(new Event('input', { bubbles: true }));
    return;
  }
  // A rich editor keeps a model of its own, and takes only what reaches it as typing.
  const focused = document.activeElement?.shadowRoot?.activeElement ?? document.activeElement;
  field.focus({ preventScroll: true });
  getSelection()?.selectAllChildren(field);
  getSelection()?.collapseToEnd();
  document.execCommand('insertText', false, addition);
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
}
