const repeatMs = 600;
const sameSpotPx = 10;

/** What a press is aimed at. A button whose words have changed counts as another control. */
function controlOf(event: Event) {
  const element = event
    .composedPath()
    .find(
      (node): node is Element =>
        node instanceof Element && node.matches('button, a, summary, input, select, label'),
    );
  return { element, name: element?.ariaLabel ?? element?.textContent };
}

interface Options {
  /** In an app's page, our element. Two clicks that both miss it are left to the app. */
  host?: Element;
  signal?: AbortSignal;
}

/**
 * Drops a second click on the same spot if another control has come to lie there, as when the first
 * click removed a row or closed a menu. A burst of clicks is all meant for its first control.
 */
export function guardDoubleClicks({ host, signal }: Options = {}) {
  let first: (ReturnType<typeof controlOf> & { isOurs: boolean }) | undefined;
  let last: PointerEvent | undefined;
  let isDropping = false;

  function onPress(event: PointerEvent) {
    const control = { ...controlOf(event), isOurs: !host || event.target === host };
    const isRepeat =
      last &&
      event.timeStamp - last.timeStamp < repeatMs &&
      Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < sameSpotPx;
    last = event;
    if (!isRepeat || !first) first = control;
    const isSame = control.element === first.element && control.name === first.name;
    isDropping = !isSame && (control.isOurs || first.isOurs);
  }

  function drop(event: MouseEvent) {
    const isByKey = event.type === 'click' && event.detail === 0;
    if (!isDropping || isByKey) return;
    event.stopImmediatePropagation();
    // Cancelling a `pointerdown` would hide the `mousedown`, which is what moves the focus.
    if (event.type !== 'pointerdown') event.preventDefault();
  }

  const options = { capture: true, signal };
  addEventListener('pointerdown', (event) => event.isTrusted && onPress(event), options);
  const types = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'] as const;
  for (const type of types) addEventListener(type, drop, options);
}
