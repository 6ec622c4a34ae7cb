const base64url = (text: string) =>
  btoa(String.fromCharCode(...new TextEncoder().encode(text)))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');

const serverPath = (origin: string) => `/server/${base64url(origin)}`;

/**
 * Every 1.x opens a session under its directory, and the later ones then redirect. Only those know
 * the address under the server, which has to do while the directory is not known.
 */
export function pathOf(origin: string, id: string, directory?: string) {
  const parent = directory ? `/${base64url(directory)}` : serverPath(origin);
  return `${parent}/session/${encodeURIComponent(id)}`;
}

/** The page can also show other servers' sessions. Those are not ours to talk to. */
export function sessionIdIn({ origin, pathname }: Pick<URL, 'origin' | 'pathname'>) {
  const [, server, id] =
    /^(?:(\/server\/[\w-]+)|\/[\w-]+)\/session\/(ses[\w-]+)/.exec(pathname) ?? [];
  return server === undefined || server === serverPath(origin) ? id : undefined;
}
