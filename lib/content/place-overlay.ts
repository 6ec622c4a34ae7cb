import { computed, effect, signal } from '@preact/signals';
import { offset } from '@/components/overlay/grip';
import { second } from '@/lib/model/time';
import type { PageState } from './page-state';
import type { ShadowHost } from './shadow-host';
import { overlayLevel, overlayParent } from './stacking';

const gapPx = 8;
/** An app may draw its composer this late. Until then, the window's corner would be a false start. */
const composerWaitMs = 3 * second;
/** Finding the layer takes hit tests, too costly for each change of a page that streams by itself. */
const layerGapMs = 2 * second;

/** Keeps the overlay in the page while a session is open: above the composer, and under its menus. */
export function placeOverlay(
  state: PageState,
  { host, container }: ShadowHost,
  lifetime: AbortSignal,
) {
  const setPx = (name: string, value: number) => container.style.setProperty(name, `${value}px`);

  function attach(composer: Element | null) {
    // Moving the overlay would cost it the focus, so it stays while the composer is being redrawn.
    const hasBox = composer && composer.clientWidth > 0;
    const current = host.isConnected ? host.parentElement : null;
    const parent = hasBox ? overlayParent(composer) : current?.checkVisibility() && current;
    if (!parent || parent !== current) (parent || document.body).append(host);
  }

  function position(box: DOMRect | undefined) {
    // The container fills the window, or else the part of the app that contains it.
    const frame = container.getBoundingClientRect();
    const [left, up] = offset.value;
    setPx('--right', left + (box ? Math.max(gapPx, frame.right - box.right) : 2 * gapPx));
    setPx('--bottom', up + gapPx + (box ? frame.bottom - box.top : gapPx));
    setPx('--lift', up);
    setPx('--room', box?.width ?? frame.width);
    container.toggleAttribute('data-center-taken', state.page.hasCenterButton?.() ?? false);
  }

  function restack() {
    const composer = state.composer.peek();
    // A panel that has taken the composer's place is not to be taken for the transcript.
    if (composer?.clientWidth === 0) return;
    container.style.zIndex = String(overlayLevel(host, composer));
  }

  const isAwaitingComposer = signal(true);
  const stopWaiting = effect(() => {
    state.sessionId.value;
    isAwaitingComposer.value = true;
    const timer = setTimeout(() => (isAwaitingComposer.value = false), composerWaitMs);
    return () => clearTimeout(timer);
  });

  // A menu or a dialog most likely follows the user's input, or a change of state.
  let promptUntil = 0;
  const expectChange = () => {
    promptUntil = performance.now() + layerGapMs;
  };
  for (const type of ['pointerdown', 'pointerup', 'keydown', 'resize']) {
    addEventListener(type, expectChange, { capture: true, signal: lifetime });
  }
  const sessionState = computed(() => state.session.value?.state);
  const stopExpecting = effect(() => {
    sessionState.value;
    state.composer.value;
    expectChange();
  });

  let layeredAt = 0;
  let frame = 0;
  function layer() {
    layeredAt = performance.now();
    attach(state.composer.peek());
    position(state.composerBox.peek());
    // By the next frame the pill has been drawn where it now belongs.
    frame = requestAnimationFrame(restack);
  }

  const stopPlacing = effect(() => {
    state.revision.value;
    if (!state.server.value || state.sessionId.value === undefined) return host.remove();
    if (!state.composerBox.value && isAwaitingComposer.value) return;
    state.composer.value;
    let timer: ReturnType<typeof setTimeout> | undefined;
    if (!host.isConnected || performance.now() < promptUntil) layer();
    else {
      position(state.composerBox.value);
      timer = setTimeout(layer, layeredAt + layerGapMs - performance.now());
    }
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
    };
  });
  for (const dispose of [stopWaiting, stopExpecting, stopPlacing]) {
    lifetime.addEventListener('abort', dispose);
  }
}
