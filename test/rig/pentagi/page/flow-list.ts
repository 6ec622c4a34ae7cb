import { h } from 'preact';
import { useState } from 'preact/hooks';
import { navigate } from './client.ts';

const ROW_HEIGHT = 65;
const VIRTUAL_ABOVE = 50;
const WINDOW_ROWS = 20;

const spacer = (key, rows) =>
  h('tr', { key, 'aria-hidden': 'true', style: { height: `${rows * ROW_HEIGHT}px` } }, h('td'));

// Keyed by position, so that sorting and scrolling put another flow in the same elements.
const row = (flow, position) =>
  h(
    'tr',
    { key: position, onClick: () => navigate(`/flows/${flow.id}`) },
    h('td', {}, h('div', { class: 'font-mono' }, flow.id)),
    h('td', {}, h('div', { class: 'truncate' }, flow.title)),
    h('td', {}, flow.status),
  );

/** The flows table: no links and no id attributes, sorted, paged, and virtual when long. */
export function FlowList({ flows }) {
  const [oldestFirst, setOldestFirst] = useState(false);
  const [size, setSize] = useState(10);
  const [page, setPage] = useState(0);
  const [scrolled, setScrolled] = useState(0);

  const all = (oldestFirst ? flows.toReversed() : flows).slice(page * size, (page + 1) * size);
  const first = Math.floor(scrolled / ROW_HEIGHT);
  const shown = all.slice(first, first + WINDOW_ROWS);
  const below = all.length - first - shown.length;
  const rows =
    all.length > VIRTUAL_ABOVE
      ? [spacer('above', first), ...shown.map(row), spacer('below', below)]
      : all.map(row);

  const button = (id, label, onClick) => h('button', { id, type: 'button', onClick }, label);
  const showAll = () => {
    setPage(0);
    setSize(Number.MAX_SAFE_INTEGER);
  };
  const sort = button('sort', 'ID', () => setOldestFirst(!oldestFirst));
  const head = h('tr', {}, h('th', {}, sort), h('th', {}, 'Title'), h('th', {}, 'Status'));
  return [
    h(
      'header',
      {},
      h('nav', { 'aria-label': 'breadcrumb' }, h('span', { 'aria-current': 'page' }, 'Flows')),
    ),
    h(
      'div',
      { id: 'scroller', onScroll: (event) => setScrolled(event.target.scrollTop) },
      h('table', {}, h('thead', {}, head), h('tbody', {}, rows)),
    ),
    h(
      'footer',
      {},
      button('previous', 'Previous', () => setPage(Math.max(0, page - 1))),
      button('next', 'Next', () => setPage(page + 1)),
      button('all', 'Show all', showAll),
    ),
  ];
}
