import { clip } from './message';

// What goes to a push address, and which addresses will do.

export const pushFormats = ['ntfy', 'json'] as const;

export type PushFormat = (typeof pushFormats)[number];

export interface Push {
  /** The session's name, or the server's. */
  title: string;
  reason: string;
  link?: string;
}

const longestAddress = 2000;

/** What is wrong with an address, if anything. A heartbeat's has no format. */
export function mistakeIn(address: string, format?: PushFormat) {
  const isWeb = /^https?:\/\/[^/]\S*$/i.test(address) && URL.canParse(address);
  // Chrome's parser lets a wildcard through, which would widen the permission.
  if (!isWeb || address.length > longestAddress || /[*%]/.test(new URL(address).host))
    return 'not-an-address';
  const hasTopic = /\/[\w-]{1,64}\/?$/.test(new URL(address).pathname);
  return format === 'ntfy' && !hasTopic ? 'no-topic' : undefined;
}

const base64Of = (text: string) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

/** `fetch` refuses an address with a login in it, so that goes in a header. */
export function targetOf(address: string) {
  const url = new URL(address);
  const login = `${url.username}:${url.password}`;
  const headers: Record<string, string> = {};
  if (login !== ':') headers.authorization = `Basic ${btoa(unescape(login))}`;
  Object.assign(url, { username: '', password: '', hash: '' });
  return { url, headers };
}

const oneLine = (text: string) => clip(text, 200).replace(/\s+/g, ' ').trim();

/** A chat would make mentions and links of these. */
const withoutMarkup = (text: string) =>
  oneLine(text)
    .replaceAll('@', '＠')
    .replaceAll('<', '‹')
    .replaceAll('>', '›')
    .replaceAll('](', '] (');

export function requestOfPush(address: string, format: PushFormat, { title, reason, link }: Push) {
  const { url, headers } = targetOf(address);
  if (format === 'json') {
    const text = [`${withoutMarkup(title)}: ${withoutMarkup(reason)}`, link]
      .filter(Boolean)
      .join('\n');
    headers['content-type'] = 'application/json';
    return { url, headers, body: JSON.stringify({ text }) };
  }
  url.pathname = url.pathname.replace(/\/$/, '');
  const name = oneLine(title);
  // A header holds only ASCII. ntfy decodes RFC 2047, also where a title merely looks like it.
  headers.title =
    /^[ -~]*$/.test(name) && !name.includes('=?') ? name : `=?UTF-8?B?${base64Of(name)}?=`;
  if (link) headers.click = link;
  return { url, headers, body: oneLine(reason) };
}
