// Each of these runs in the page.

/** The app's visible controls and words that the overlay lies on, and its own buttons that are lain on. */
export function findCovered() {
  const overlay = document.querySelector('unstick-overlay');
  const controls = 'button, a, input, textarea, select, summary, [role=button], [contenteditable]';
  const hasWords = ({ childNodes }) =>
    [...childNodes].some((node) => node instanceof Text && node.data.trim());
  const isShown = (it) => it.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const nameOf = (it) =>
    it.ariaLabel || it.textContent.trim().slice(0, 40) || it.outerHTML.slice(0, 120);

  /** Its middle, its corners, and the middles of its sides. */
  function pointsOn(element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    const parts = [0.1, 0.5, 0.9];
    return parts.flatMap((across) => parts.map((down) => [x + across * width, y + down * height]));
  }

  const isUnderOverlay = (element) =>
    pointsOn(element).some((point) => {
      const [top, next] = document.elementsFromPoint(...point);
      return top === overlay && element.contains(next);
    });
  const theirs = [...document.body.querySelectorAll('*')]
    .filter((it) => (it.matches(controls) || hasWords(it)) && isShown(it))
    .filter(isUnderOverlay);
  const ours = [...overlay.shadowRoot.querySelectorAll(':is(.pill, .notes) button')]
    .filter(isShown)
    .filter((it) => !it.contains(overlay.shadowRoot.elementFromPoint(...pointsOn(it)[4])));
  return [...theirs.map(nameOf), ...ours.map((it) => `our ${nameOf(it)}`)];
}

/** The element that scrolls the transcript. */
export const findTranscript = () =>
  document
    .elementsFromPoint(innerWidth / 2, innerHeight / 4)
    .find(
      (it) =>
        /auto|scroll/.test(getComputedStyle(it).overflowY) && it.scrollHeight > it.clientHeight,
    ) ?? document.documentElement;

/** Whether a click on the last words of the transcript would reach them. */
export function showsLastWords(transcript) {
  const texts = document.createTreeWalker(transcript, NodeFilter.SHOW_TEXT);
  const lines = [];
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const range = new Range();
    range.selectNode(text);
    const box = [...range.getClientRects()].at(-1);
    const isShown = text.parentElement.checkVisibility({
      opacityProperty: true,
      visibilityProperty: true,
    });
    if (text.data.trim() && box?.width > 1 && isShown) lines.push({ text, box });
  }
  const { text, box } = lines.sort((a, b) => a.box.bottom - b.box.bottom).at(-1);
  const hit = document.elementFromPoint(box.left + 2, box.bottom - 2);
  return transcript.contains(hit) || `not “${text.data.trim()}” at ${Math.round(box.bottom)} px`;
}
