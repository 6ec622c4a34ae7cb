import { overlayTag } from './shadow-host';

const uses = ['pointerdown', 'pointerup', 'keydown', 'wheel', 'resize', 'popstate', 'hashchange'];

const isOnOverlay = ({ target }: Event) =>
  target instanceof Element && target.localName === overlayTag;

/** Calls `listener` when the user does something that may make the app show something else. */
export function onUse(listener: () => void, signal: AbortSignal) {
  const options = { signal, capture: true, passive: true };
  for (const type of uses) addEventListener(type, (it) => isOnOverlay(it) || listener(), options);
}
