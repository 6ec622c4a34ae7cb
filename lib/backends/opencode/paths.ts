const base64url = (text: string) =>
  btoa(text).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');

const sessionsOf = (origin: string) => `/server/${base64url(origin)}/session/`;

export const pathOf = (origin: string, id: string) => sessionsOf(origin) + encodeURIComponent(id);

/** The page can also show other servers' sessions. Those are not ours to talk to. */
export function sessionIdIn({ origin, pathname }: Pick<URL, 'origin' | 'pathname'>) {
  const prefix = sessionsOf(origin);
  if (!pathname.startsWith(prefix)) return undefined;
  return /^ses[\w-]+/.exec(pathname.slice(prefix.length))?.[0];
}
