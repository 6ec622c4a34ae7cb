import { effect, signal } from '@preact/signals';
import { offset } from '@/components/overlay/grip';
import { second } from '@/lib/model/time';
import type { PageState } from './page-state';
import type { ShadowHost } from './shadow-host';
import { overlayLevel, overlayParent } from './stacking';

const gapPx = 8;
/** An app may draw its composer this late. Until then, the window's corner would be a false start. */
const composerWaitMs = 3 * second;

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

  const stopPlacing = effect(() => {
    state.revision.value;
    if (!state.server.value || state.sessionId.value === undefined) return host.remove();
    if (!state.composerBox.value && isAwaitingComposer.value) return;
    attach(state.composer.value);
    position(state.composerBox.value);
    // By the next frame the pill has been drawn where it now belongs.
    const frame = requestAnimationFrame(restack);
    return () => cancelAnimationFrame(frame);
  });
  for (const dispose of [stopWaiting, stopPlacing]) lifetime.addEventListener('abort', dispose);
}
