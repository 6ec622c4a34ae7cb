import { computed, effect, signal } from '@preact/signals';
import { offset } from '@/components/overlay/grip';
import { second } from '@/lib/model/time';
import { clearFoot, freeRoom, setRoom } from './make-room';
import { onUse } from './on-use';
import type { PageState } from './page-state';
import type { ShadowHost } from './shadow-host';
import { overlayLevel, overlayParent } from './stacking';

const gapPx = 8;
/** An overlay that the user has moved further up or down than this has left its room. */
const nudgePx = 24;
/** An app may draw its composer this late. Until then, the window's foot would be a false start. */
const composerWaitMs = 3 * second;
/** Finding the layer takes hit tests, too costly for each change of a page that streams by itself. */
const layerGapMs = 2 * second;

/** Keeps the overlay in the page while a session is open: in its room, and under the app's menus. */
export function placeOverlay(
  state: PageState,
  { host, container }: ShadowHost,
  lifetime: AbortSignal,
) {
  const setPx = (name: string, value: number) => container.style.setProperty(name, `${value}px`);
  const shownComposer = computed(
    () => (state.composerBox.value && state.composer.value) ?? undefined,
  );
  const roomHeight = signal(0);

  function attach(composer: Element | undefined) {
    const parent = composer ? overlayParent(composer) : document.body;
    if (parent === host.parentElement) return;
    const focused = host.shadowRoot?.activeElement;
    parent.append(host);
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  let dock: HTMLElement | null = null;
  // Text changes every second, and a measurement forces a layout, so text counts only if it wraps.
  const resizes = new ResizeObserver(() => requestAnimationFrame(measure));

  function findDock() {
    const found = container.querySelector<HTMLElement>('.dock');
    if (found === dock) return dock;
    resizes.disconnect();
    if (found) resizes.observe(found);
    dock = found;
    return dock;
  }

  /** A card that floats is no part of the dock's height. */
  function measure() {
    const height = findDock()?.offsetHeight;
    const [, up] = offset.peek();
    roomHeight.value = height && Math.abs(up) <= nudgePx ? height + up + 2 * gapPx : 0;
  }
  const redraws = new MutationObserver(measure);
  redraws.observe(container, {
    subtree: true,
    childList: true,
    attributeFilter: ['open', 'data-floats'],
  });

  function position(box: DOMRect | undefined) {
    // The container fills the window, or else the part of the app that contains it.
    const frame = container.getBoundingClientRect();
    const [left, up] = offset.value;
    // Lines up with what the composer shows, which is inside its padding.
    const composer = shownComposer.peek();
    const inset = composer ? Number.parseFloat(getComputedStyle(composer).paddingRight) : 2 * gapPx;
    const { right, width } = box ?? frame;
    setPx('--right', left + frame.right - right + inset);
    setPx('--bottom', up + gapPx + (box ? frame.bottom - box.top : 0));
    setPx('--lift', up);
    setPx('--composer-width', width - 2 * inset);
    container.toggleAttribute('data-moved', Math.abs(up) > nudgePx);
    measure();
  }

  const isAwaitingComposer = signal(true);
  const stopWaiting = effect(() => {
    state.sessionId.value;
    isAwaitingComposer.value = true;
    const timer = setTimeout(() => (isAwaitingComposer.value = false), composerWaitMs);
    return () => clearTimeout(timer);
  });

  const hasPlace = computed(() => shownComposer.value !== undefined || !isAwaitingComposer.value);
  const composerHeight = computed(() => state.composerBox.value?.height);
  const stopMakingRoom = effect(() => {
    composerHeight.value;
    setRoom(shownComposer.value, hasPlace.value ? roomHeight.value : 0);
  });

  // A menu or a dialog most likely follows the user's input, or a change of state.
  let promptUntil = 0;
  const expectChange = () => {
    promptUntil = performance.now() + layerGapMs;
  };
  onUse(expectChange, lifetime);
  const sessionState = computed(() => state.session.value?.state);
  const stopExpecting = effect(() => {
    shownComposer.value;
    roomHeight.value;
    // During a stop, the page needs its time to free the composer.
    if (sessionState.value !== 'stopping') expectChange();
  });

  let layeredAt = 0;
  let frame = 0;
  function layer() {
    layeredAt = performance.now();
    const composer = shownComposer.peek();
    attach(composer);
    position(state.composerBox.peek());
    // By the next frame the pill has been drawn where it now belongs.
    frame = requestAnimationFrame(() => {
      if (!composer && roomHeight.peek() > 0) clearFoot(roomHeight.peek());
      container.style.zIndex = String(overlayLevel(host, state.composer.peek()));
    });
  }

  const stopPlacing = effect(() => {
    state.revision.value;
    roomHeight.value;
    if (!state.server.value || state.sessionId.value === undefined) return host.remove();
    if (!hasPlace.value) return;
    const { value: box } = state.composerBox;
    let timer: ReturnType<typeof setTimeout> | undefined;
    if (!host.isConnected || performance.now() < promptUntil) layer();
    else {
      position(box);
      timer = setTimeout(layer, layeredAt + layerGapMs - performance.now());
    }
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
    };
  });
  lifetime.addEventListener('abort', () => {
    for (const dispose of [stopMakingRoom, stopWaiting, stopExpecting, stopPlacing]) dispose();
    redraws.disconnect();
    resizes.disconnect();
    freeRoom();
  });
}
