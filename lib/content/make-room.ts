// Makes room for the overlay in the app's layout, and adds no node or attribute to do so.

const animationId = 'unstick-room';
/** Apps go on following a transcript that is scrolled about this close to its end. */
const nearEndPx = 48;
/** Narrower than any control. */
const probeStepPx = 20;

/** A style that is held by an animation is one that the app's framework neither sees nor undoes. */
const restyle = (element: Element, style: Keyframe, composite: CompositeOperation = 'replace') =>
  element.animate([style, style], { id: animationId, fill: 'forwards', composite });

/** Also the room that an earlier copy of this script has left. */
export function freeRoom() {
  for (const animation of document.getAnimations()) {
    if (animation.id === animationId) animation.cancel();
  }
}

const isTall = (element: Element) => element.clientHeight > innerHeight / 2;
const isPositioned = (element: Element, how: RegExp) =>
  how.test(getComputedStyle(element).position);
const distanceToEnd = (it: Element) => it.scrollHeight - it.clientHeight - it.scrollTop;

/** What scrolls the transcript, innermost first. The room never reaches as high as this looks. */
function scrollersAbove(composer: Element | undefined) {
  const { x, width } = (composer ?? document.documentElement).getBoundingClientRect();
  const inner = document
    .elementsFromPoint(x + width / 2, innerHeight / 3)
    .filter((element) => /auto|scroll/.test(getComputedStyle(element).overflowY));
  return [...inner, document.documentElement];
}

/** A composer that is fixed to the window, or to the foot of the chat, pushes nothing aside. */
function isOutOfFlow(element: Element | null): boolean {
  if (!element || isTall(element)) return false;
  return isPositioned(element, /absolute|fixed/) || isOutOfFlow(element.parentElement);
}

function makeRoomAbove(composer: Element, height: number, transcript = composer) {
  const topOf = () => composer.getBoundingClientRect().top;
  const [before, floats] = [topOf(), isOutOfFlow(composer)];
  const margin = restyle(composer, { marginTop: `${height}px` }, 'add');
  // Nothing can be added to `margin-top: auto`, and without that the composer leaves its place.
  const hasRisen = topOf() < before - 1;
  if (hasRisen) margin.cancel();
  if (hasRisen || floats) restyle(transcript, { paddingBottom: `${height}px` }, 'add');
}

/** With no composer, the room is the foot of the window. This moves what is in it now. */
export function clearFoot(height: number) {
  const root = document.documentElement;
  const found = new Set<Element>();
  for (let x = probeStepPx; x < innerWidth; x += probeStepPx) {
    for (let y = innerHeight - height; y < innerHeight; y += probeStepPx) {
      for (const element of document.elementsFromPoint(x, y)) found.add(element);
    }
  }
  for (const element of found) {
    const { top, bottom } = element.getBoundingClientRect();
    if (element === root)
      restyle(root, { paddingBottom: root.scrollHeight > innerHeight ? `${height}px` : 0 });
    else if (!isTall(element)) {
      if (isPositioned(element, /fixed|sticky/)) restyle(element, { translate: `0 -${height}px` });
    } else if (top >= 0 && bottom <= innerHeight + 1) {
      restyle(element, { minHeight: 0, maxHeight: `calc(100dvh - ${top + height}px)` });
    }
  }
}

/** Replaces the room by one of this height. A transcript that was at its end stays there. */
export function setRoom(composer: Element | undefined, height: number) {
  const scrollers = scrollersAbove(composer);
  const places = scrollers.map((it) => [it, it.scrollTop, distanceToEnd(it)] as const);
  freeRoom();
  if (height > 0) {
    if (composer) makeRoomAbove(composer, height, scrollers.find(isTall));
    else clearFoot(height);
  }
  for (const [scroller, top, distance] of places) {
    const end = scroller.scrollHeight - scroller.clientHeight;
    scroller.scrollTo({ top: distance < nearEndPx ? end - distance : top, behavior: 'instant' });
  }
}
