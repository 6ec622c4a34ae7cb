import type { Header } from './schema';

const step = /\.([\w$-]+)|\[(\d+)\]|\['([^']*)'\]/g;

/** Only names and indexes: the whole of JSONPath would add 9 kB to the page's script. */
export const isPlainPath = (path: string) => path.replace(step, '') === '$';

/** Runs in the app's page, and may be sent there by itself, so it uses nothing from outside. */
export function readItems(headers: Header[]) {
  const cookies = document.cookie.split('; ').map((pair) => pair.split(/=(.*)/s));
  return headers.map(({ from, key }) => {
    if (from !== 'cookie') return window[from].getItem(key);
    const value = cookies.find(([name]) => name === key)?.[1];
    try {
      return value ? decodeURIComponent(value) : null;
    } catch {
      // It has a bare %, so it was never encoded.
      return value ?? null;
    }
  });
}

function pickFrom(item: string, { pick }: Header): unknown {
  if (!pick) return item;
  const keys = [...pick.matchAll(step)].map(([, name, index, quoted]) => name ?? index ?? quoted);
  try {
    return keys.reduce((value, key = '') => value[key], JSON.parse(item));
  } catch {
    // Not JSON, or not of that shape, as some apps leave it after a sign-out.
    return undefined;
  }
}

/** From what `readItems` found. A header that has no value is left out. */
export function fillHeaders(headers: Record<string, Header>, items: (string | null)[]) {
  const filled = Object.entries(headers).flatMap(([name, header], at) => {
    const found = pickFrom(items[at] ?? '', header);
    const value = typeof found === 'string' || typeof found === 'number' ? `${found}`.trim() : '';
    return /^[ -~]+$/.test(value) ? [[name, (header.prefix ?? '') + value] as const] : [];
  });
  return Object.fromEntries(filled);
}
