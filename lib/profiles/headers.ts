import { query } from 'jsonpath-rfc9535';
import type { Header } from './schema';

/** Runs in the app's page, and may be sent there by itself, so it uses nothing from outside. */
export function readItems(headers: Header[]) {
  const cookies = document.cookie.split('; ').map((pair) => pair.split(/=(.*)/s));
  return headers.map(({ from, key }) => {
    if (from !== 'cookie') return window[from].getItem(key);
    const value = cookies.find(([name]) => name === key)?.[1];
    return value ? decodeURIComponent(value) : null;
  });
}

function pickFrom(item: string, { pick }: Header) {
  try {
    return pick ? query(JSON.parse(item), pick).at(-1) : item;
  } catch {
    // Not JSON, as some apps leave it after a sign-out.
    return undefined;
  }
}

/** From what `readItems` found. A header that has no value is left out. */
export function fillHeaders(headers: Record<string, Header>, items: (string | null)[]) {
  const filled = Object.entries(headers).flatMap(([name, header], at) => {
    const value = pickFrom(items[at] ?? '', header);
    const isUsable = typeof value === 'string' && /^[ -~]+$/.test(value);
    return isUsable ? [[name, (header.prefix ?? '') + value] as const] : [];
  });
  return Object.fromEntries(filled);
}
