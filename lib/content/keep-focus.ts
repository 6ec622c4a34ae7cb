/** When the control that has the focus is removed from `root`, gives the focus to `successor`. */
export function keepFocus(
  root: HTMLElement,
  successor: () => HTMLElement | undefined,
  signal: AbortSignal,
) {
  let focused: Node | undefined;
  const track = (event: Event) => {
    const target = event.composedPath()[0];
    if (!(target instanceof Node && root.contains(target))) focused = undefined;
    else if (event.type === 'focusin') focused = target;
  };
  for (const type of ['focusin', 'pointerdown']) {
    addEventListener(type, track, { capture: true, signal });
  }
  // A move of the focus within a shadow root is not seen from outside it.
  root.addEventListener('focusin', track, { signal });

  const observer = new MutationObserver(() => {
    if (!focused || root.contains(focused)) return;
    focused = undefined;
    if (document.activeElement === document.body) successor()?.focus({ preventScroll: true });
  });
  observer.observe(root, { subtree: true, childList: true });
  signal.addEventListener('abort', () => observer.disconnect());
}
