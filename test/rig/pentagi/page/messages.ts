import { h } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** Scrolled to its end, it follows new messages. */
export function Messages({ children }) {
  const list = useRef(null);
  const { scrollTop = 0, scrollHeight, clientHeight } = list.current ?? {};
  const wasAtEnd = scrollTop > 0 && scrollHeight - clientHeight - scrollTop < 2;
  useLayoutEffect(() => {
    if (wasAtEnd) list.current.scrollTop = list.current.scrollHeight;
  });
  return h('div', { class: 'messages', ref: list }, children);
}
