let brush: OffscreenCanvasRenderingContext2D | null | undefined;
const brightness = new Map<string, number | undefined>();

/** From 0 to 255; undefined if see-through. Painted, since CSS has many ways to write a colour. */
function measure(colour: string) {
  brush ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!brush) return undefined;
  brush.clearRect(0, 0, 1, 1);
  brush.fillStyle = colour;
  brush.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = brush.getImageData(0, 0, 1, 1).data;
  return alpha < 128 ? undefined : 0.3 * red + 0.59 * green + 0.11 * blue;
}

/** Goes by what is painted behind `element`, which holds whatever the app calls its themes. */
export function isOnDark(element: Element | null) {
  for (let at: Element | null = element ?? document.body; at; at = at.parentElement) {
    const colour = getComputedStyle(at).backgroundColor;
    if (!brightness.has(colour)) brightness.set(colour, measure(colour));
    const level = brightness.get(colour);
    if (level !== undefined) return level < 128;
  }
  return getComputedStyle(document.documentElement).colorScheme === 'dark';
}
