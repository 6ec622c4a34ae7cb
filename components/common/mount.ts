import { render, type VNode } from 'preact';
import { t } from '@/lib/platform/i18n';
import { guardStrayClicks } from './stray-clicks';
import './base.css';
import './controls.css';

/** When the focused control is removed or moved, the nearest part that is left takes the focus. */
function keepFocus() {
  let path: EventTarget[] = [];
  addEventListener('focusin', (event) => {
    path = event.composedPath();
  });
  // The user may take the focus away too, by a click on nothing.
  addEventListener('pointerdown', () => {
    path = [];
  });
  new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    for (const node of path) {
      if (node instanceof HTMLElement) node.focus({ preventScroll: true });
      if (document.activeElement !== document.body) return;
    }
  }).observe(document.body, { childList: true, subtree: true, attributeFilter: ['disabled'] });
}

/** Draws one of the extension's own pages. */
export function mount(page: VNode) {
  document.documentElement.lang = t('language');
  guardStrayClicks();
  keepFocus();
  render(page, document.body);
}
