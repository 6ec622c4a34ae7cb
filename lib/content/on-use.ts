const uses = ['pointerdown', 'pointerup', 'keydown', 'wheel', 'resize', 'popstate', 'hashchange'];

/** Calls `listener` when the user does something that may make the app show something else. */
export function onUse(listener: () => void, signal: AbortSignal) {
  for (const type of uses)
    addEventListener(type, listener, { signal, capture: true, passive: true });
}
