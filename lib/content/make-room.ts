// Makes room for the overlay in the app's layout, and adds no node or attribute to do so.

const animationId = 'unstick-room';
/** A transcript this close to its end is being followed. An app's own banner may have pushed it up. */
const nearEndPx = 80;
/** A browser's smooth scroll takes less than this. */
const smoothScrollMs = 1500;
/** Narrower than any control. */
const probeStepPx = 20;

/** A style that is held by an animation is one that the app's framework neither sees nor undoes. */
const restyle = (element: Element, style: Keyframe, composite?: CompositeOperation) =>
  element.animate([style, style], { id: animationId, fill: 'forwards', composite });

/** Also the room that an earlier copy of this script has left. */
export function freeRoom() {
  for (const animation of document.getAnimations()) {
    if (animation.id === animationId) animation.cancel();
  }
}

const root = document.documentElement;
const topOf = (element: Element) => element.getBoundingClientRect().top;
const endOf = (scroller: Element) => scroller.scrollHeight - scroller.clientHeight;
const isTall = (element: Element) => element.clientHeight > innerHeight / 2;

/** A part of the app that is laid out to fit the window, unlike what scrolls in it. */
function isPane(element: Element) {
  const { top, bottom } = element.getBoundingClientRect();
  return element !== root && isTall(element) && top >= 0 && bottom <= innerHeight + 1;
}

/** Makes a pane end this far above the foot of the window. */
const shorten = (pane: Element, px: number) =>
  restyle(pane, {
    boxSizing: 'border-box',
    minHeight: 0,
    maxHeight: `calc(100dvh - ${topOf(pane) + px}px)`,
  });

/** A page that scrolls as a whole can only be given room after its end. */
const padPage = (px: number) => endOf(root) > 0 && restyle(root, { paddingBottom: `${px}px` });

function isOutOfFlow(element: Element | null): boolean {
  if (!element || isTall(element)) return false;
  return (
    /absolute|fixed/.test(getComputedStyle(element).position) || isOutOfFlow(element.parentElement)
  );
}

function makeRoomAbove(composer: Element, height: number, transcript: Element | undefined) {
  const top = topOf(composer);
  if (!isOutOfFlow(composer)) {
    const margin = restyle(composer, { marginTop: `${height}px` }, 'add');
    if (topOf(composer) > top - 1) return;
    // It has left its place, so its margin was `auto`, to which nothing can be added.
    margin.cancel();
  }
  // The composer pushes nothing aside, so the transcript itself must give way.
  if (transcript) shorten(transcript, innerHeight - top + height);
  else padPage(height);
}

/** With no composer, the room is the foot of the window. This moves what is in it now. */
export function clearFoot(height: number) {
  const found = new Set<Element>();
  for (let x = probeStepPx; x < innerWidth; x += probeStepPx) {
    for (let y = innerHeight - height; y < innerHeight; y += probeStepPx) {
      for (const element of document.elementsFromPoint(x, y)) found.add(element);
    }
  }
  for (const element of found) {
    if (isPane(element)) shorten(element, height);
    else if (/fixed|sticky/.test(getComputedStyle(element).position)) {
      restyle(element, { translate: `0 -${height}px` });
    }
  }
  padPage(height);
}

/** A smooth scroll to the end that is under way stops where the end was when it began. */
function finishScroll(scroller: Element, oldEnd: number) {
  const goOn = () =>
    Math.abs(scroller.scrollTop - oldEnd) < 1 && scroller.scrollTo({ top: endOf(scroller) });
  const signal = AbortSignal.timeout(smoothScrollMs);
  (scroller === root ? document : scroller).addEventListener('scrollend', goOn, { signal });
}

/** Replaces the room by one of this height. A transcript that was at its end stays there. */
export function setRoom(composer: Element | undefined, height: number) {
  const { x, width } = (composer ?? root).getBoundingClientRect();
  // The room never reaches this high.
  const scrollers = document
    .elementsFromPoint(x + width / 2, innerHeight / 3)
    .filter((element) => /auto|scroll/.test(getComputedStyle(element).overflowY));
  const places = [...scrollers, root].map((it) => [it, it.scrollTop, endOf(it)] as const);

  freeRoom();
  if (height > 0) {
    if (composer) makeRoomAbove(composer, height, scrollers.find(isPane));
    else clearFoot(height);
  }
  for (const [scroller, before, oldEnd] of places) {
    const grownPx = endOf(scroller) - oldEnd;
    const top = oldEnd - before < nearEndPx ? before + grownPx : before;
    // Scrolling to where it is would cut short a smooth scroll of the app's.
    if (top !== scroller.scrollTop) scroller.scrollTo({ top, behavior: 'instant' });
    else if (grownPx > 0) finishScroll(scroller, oldEnd);
  }
}
