import { render, type VNode } from 'preact';
import { t } from '@/lib/platform/i18n';
import './base.css';
import './controls.css';

/** Draws one of the extension's own pages. */
export function mount(page: VNode) {
  document.documentElement.lang = t('language');
  render(page, document.body);
}
