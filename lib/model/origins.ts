const loopbackHosts = ['localhost', '127.0.0.1', '[::1]'];

export const loopbackPatterns = loopbackHosts.map((host) => `*://${host}/*`);

export const isLoopback = (origin: string) => loopbackHosts.includes(new URL(origin).hostname);

/** Firefox's match patterns have no port, so a grant covers the host and the settings narrow it. */
export function patternOf(origin: string, path = '/*') {
  const { protocol, hostname } = new URL(origin);
  return `${protocol}//${hostname}${path}`;
}

/** The origin of a web address; undefined for anything else. */
export function webOrigin(address: string | undefined) {
  if (!address || !URL.canParse(address)) return undefined;
  const { protocol, origin } = new URL(address);
  return protocol === 'http:' || protocol === 'https:' ? origin : undefined;
}

/** The origin of an address as people type it, perhaps with a path or with no scheme. */
export function typedOrigin(entry: string) {
  const origin = webOrigin(entry.includes('://') ? entry : `http://${entry}`);
  // Chrome's parser lets spaces and wildcards through, and a wildcard would widen the grant.
  return origin && !/[*%]/.test(origin) ? origin : undefined;
}
