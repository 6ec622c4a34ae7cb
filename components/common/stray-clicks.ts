const repeatMs = 600;
const sameSpotPx = 10;
/** A press this soon after a control has come under the pointer was begun before it was seen. */
const reactionMs = 400;

const isSameSpot = (a: PointerEvent, b: PointerEvent) =>
  Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < sameSpotPx;

const elementOf = (event: Event) =>
  event
    .composedPath()
    .find(
      (node): node is Element =>
        node instanceof Element && node.matches('button, a, summary, input, select, label'),
    );

/** What a press is aimed at. A button whose words have changed counts as another control. */
function controlOf(event: Event) {
  const element = elementOf(event);
  return { element, name: element?.ariaLabel ?? element?.textContent };
}

interface Options {
  /** In an app's page, our element. Two clicks that both miss it are left to the app. */
  host?: Element;
  signal?: AbortSignal;
}

/**
 * Drops a click that was meant for something else: the second on one spot, where the first removed
 * a row or closed a menu, or one on a control that has just slid under a resting pointer, if it or
 * the one that it replaced is ours. A burst of clicks is all meant for its first control.
 */
export function guardStrayClicks({ host, signal }: Options = {}) {
  let first: (ReturnType<typeof controlOf> & { isOurs: boolean }) | undefined;
  let last: PointerEvent | undefined;
  let aim: { move: PointerEvent; element: Element | undefined; isOurs: boolean } | undefined;
  let enteredAt = 0;
  let isDropping = false;

  const isOurs = ({ target }: Event) => !host || target === host;
  const hasJustArrived = (press: PointerEvent, element: Element | undefined) =>
    press.pointerType === 'mouse' &&
    aim !== undefined &&
    aim.element !== element &&
    isSameSpot(aim.move, press) &&
    performance.now() - enteredAt < reactionMs;

  function onPress(event: PointerEvent) {
    const control = { ...controlOf(event), isOurs: isOurs(event) };
    const isRepeat = last && event.timeStamp - last.timeStamp < repeatMs && isSameSpot(last, event);
    last = event;
    if (!isRepeat || !first) first = control;
    const isSame = control.element === first.element && control.name === first.name;
    isDropping =
      (!isSame && (control.isOurs || first.isOurs)) ||
      ((control.isOurs || aim?.isOurs === true) && hasJustArrived(event, control.element));
  }

  function drop(event: MouseEvent) {
    const isByKey = event.type === 'click' && event.detail === 0;
    if (!isDropping || isByKey) return;
    event.stopImmediatePropagation();
    // Cancelling a `pointerdown` would hide the `mousedown`, which is what moves the focus.
    if (event.type !== 'pointerdown') event.preventDefault();
  }

  const options = { capture: true, signal };
  addEventListener(
    'pointermove',
    (move) => (aim = { move, element: elementOf(move), isOurs: isOurs(move) }),
    options,
  );
  // A move within a shadow root is not seen from outside it.
  for (const root of [window, host?.shadowRoot]) {
    root?.addEventListener('pointerover', () => (enteredAt = performance.now()), options);
  }
  addEventListener('pointerdown', (event) => event.isTrusted && onPress(event), options);
  const types = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'] as const;
  for (const type of types) addEventListener(type, drop, options);
}
