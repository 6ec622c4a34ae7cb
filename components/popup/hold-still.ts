import { signal } from '@preact/signals';

const blockSelector = '.session, .group, .server, footer';

/** The pointer or the keyboard's focus is in the list, so its rows must keep their order. */
export const isHeld = signal(false);

/** The elements that lie above `block`, and would move it by changing their height. */
function elementsAbove(block: Element | null): HTMLElement[] {
  if (!block?.parentElement || block === document.body) return [];
  const siblings = [...block.parentElement.children] as HTMLElement[];
  const earlier = siblings.slice(0, siblings.indexOf(block as HTMLElement));
  return [...elementsAbove(block.parentElement), ...earlier];
}

/**
 * Keeps the block that the user is at in its place: what is above it keeps its height, and it may
 * grow but not shrink. popup.css does that by `data-held`.
 */
export function holdStill() {
  let hovered: HTMLElement | null = null;
  let focused: HTMLElement | null = null;
  let held: HTMLElement[] = [];

  function apply() {
    const blocks = [hovered, focused].filter((block) => block?.isConnected) as HTMLElement[];
    const roles = new Map<HTMLElement, string>([
      ...blocks.flatMap(elementsAbove).map((element) => [element, 'above'] as const),
      ...blocks.map((block) => [block, 'here'] as const),
    ]);
    for (const element of held) if (!roles.has(element)) delete element.dataset.held;
    for (const [element, role] of roles) {
      element.style.setProperty('--held-height', `${element.getBoundingClientRect().height}px`);
      element.dataset.held = role;
    }
    held = [...roles.keys()];
    isHeld.value = blocks.some((block) => block.closest('main'));
  }

  const blockOf = (target: EventTarget | null) =>
    target instanceof Element ? target.closest<HTMLElement>(blockSelector) : null;

  addEventListener('pointerover', ({ target }) => {
    hovered = blockOf(target);
    apply();
  });
  addEventListener('pointerout', ({ relatedTarget }) => {
    if (relatedTarget) return;
    hovered = null;
    apply();
  });
  // A click leaves the focus on its button too, but that user has moved on when the pointer has.
  addEventListener('focusin', ({ target }) => {
    focused =
      target instanceof Element && target.matches(':focus-visible') ? blockOf(target) : null;
    apply();
  });
  new MutationObserver(apply).observe(document.body, { childList: true, subtree: true });
}
