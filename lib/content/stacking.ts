// Where the overlay goes in the page's stacking order: over the transcript, under what pops up.

/** Over sticky headers and the buttons of a transcript, and under most apps' menus. */
const usualLevel = 35;
const popupRoles = 'dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox]';

export function ancestry(element: Element, below?: Element) {
  const chain: Element[] = [];
  for (let at: Element | null = element; at && at !== below; at = at.parentElement) chain.push(at);
  return chain;
}

function isStackingContext(element: Element) {
  const style = getComputedStyle(element);
  return (
    (style.zIndex !== 'auto' && style.position !== 'static') ||
    /fixed|sticky/.test(style.position) ||
    /strict|content|layout|paint/.test(style.contain) ||
    style.isolation === 'isolate' ||
    style.transform !== 'none'
  );
}

/**
 * No z-index can put the overlay under the composer's menus from outside their stacking context.
 * A context that holds little more than the composer could clip the card, and is passed over.
 */
export function overlayParent(composer: Element) {
  const holdsTheChat = (element: Element) =>
    element.clientHeight > innerHeight / 2 && isStackingContext(element);
  return ancestry(composer, document.body).slice(1).find(holdsTheChat) ?? document.body;
}

const zIndexOf = (element: Element | undefined) =>
  (element && Number(getComputedStyle(element).zIndex)) || 0;

/** The z-index that counts for `element` among the layers of `parent`. */
const levelOf = (element: Element, parent: Element) =>
  zIndexOf(ancestry(element, parent).findLast(isStackingContext));

/** What lies over the chat and says nothing, such as a veil while it loads, is no popup. */
function popsUp(element: Element) {
  const { position } = getComputedStyle(element);
  const floats = position === 'fixed' || (position === 'absolute' && element.textContent.trim());
  return floats && zIndexOf(element) > 0;
}

/** The menu, dialog or panel that `element` is part of, going by how it is positioned. */
const floatingRoot = (element: Element, composer: Element | null) =>
  ancestry(element).findLast((at) => !at.contains(composer) && popsUp(at));

/** The two ends of the overlay's lowest line. */
function endsOf(host: Element) {
  const box = host.shadowRoot?.querySelector('.pill, .notes')?.getBoundingClientRect();
  if (!box?.width) return [];
  return [box.left + 12, box.right - 12].map((x) => new DOMPoint(x, box.bottom - 16));
}

/** The overlay's z-index, from what the page has under its pill, and where its card would open. */
export function overlayLevel(host: Element, composer: Element | null) {
  const parent = host.parentElement ?? document.body;
  const under = ({ x, y }: DOMPoint) =>
    document.elementsFromPoint(x, y).filter((it) => it !== host && parent.contains(it));
  const ends = endsOf(host);
  const underPill = ends.flatMap(under);
  const top = host.shadowRoot?.querySelector('.dock')?.getBoundingClientRect().top ?? 0;
  const underCard = ends.flatMap(({ x }) => under(new DOMPoint(x, top - 24)));

  // A transcript may be positioned just like a popup, but then nothing lies under it.
  const lowest = underCard.findLast((element) => !element.contains(composer ?? host));
  const isContent = lowest && !lowest.closest(popupRoles) && !composer?.contains(lowest);
  const contentRoot = isContent ? floatingRoot(lowest, composer) : undefined;
  const isPopup = (element: Element) =>
    ![undefined, contentRoot].includes(floatingRoot(element, composer));

  const popups = underPill.filter(isPopup);
  // The composer's own layer has to be over us while a menu that is inside it is open.
  const content = [...underPill, ...underCard].filter(
    (element) => !isPopup(element) && !(popups.length > 0 && element.contains(composer)),
  );
  const levels = (elements: Element[]) => elements.map((element) => levelOf(element, parent));
  const underPopups = Math.min(usualLevel, ...levels(popups).map((level) => level - 1));
  return Math.max(1, underPopups, ...levels(content).map((level) => level + 1));
}

/** Whether the app has a menu or a dialog open, as far as the focus and the pill can tell. */
export function hasOpenPopup(host: Element) {
  const [, right] = endsOf(host);
  const onTop = right && document.elementFromPoint(right.x, right.y);
  return onTop !== host || Boolean(document.activeElement?.closest(popupRoles));
}
