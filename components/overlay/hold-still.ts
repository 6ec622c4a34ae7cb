/**
 * The notes and the card grow upward, so a change in them would move the control that the pointer
 * is on. Until the pointer leaves that control, its panel is shifted back by as much.
 */
export function holdHoveredControl(root: HTMLElement, signal: AbortSignal) {
  let held: { control: Element; panel: HTMLElement; height: number } | undefined;

  /** Above the bottom of the dock, which itself must follow the composer. */
  const heightOf = (control: Element) =>
    (control.closest('.dock')?.getBoundingClientRect().bottom ?? 0) -
    control.getBoundingClientRect().top;

  function hold(target: EventTarget | null) {
    const control = target instanceof Element ? target.closest('button, summary, a') : null;
    if (control === held?.control) return;
    held?.panel.style.removeProperty('--shift');
    const panel = control?.closest<HTMLElement>('.card, .notes');
    held = control && panel ? { control, panel, height: heightOf(control) } : undefined;
  }

  const observer = new MutationObserver(() => {
    if (!held?.control.isConnected) return hold(null);
    held.panel.style.removeProperty('--shift');
    held.panel.style.setProperty('--shift', `${heightOf(held.control) - held.height}px`);
  });
  observer.observe(root, { subtree: true, childList: true, characterData: true });
  signal.addEventListener('abort', () => observer.disconnect());
  root.addEventListener('pointerover', ({ target }) => hold(target), { signal });
  root.addEventListener('pointerleave', () => hold(null), { signal });
}
