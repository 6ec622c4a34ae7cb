const id = '{{id}}';

/** A pattern or an address, with the route after a `#` taken apart in the same way. */
function partsOf(address: string) {
  const [, path = '', query = '', route = ''] = /^([^?#]*)\??([^#]*)#?(.*)$/s.exec(address) ?? [];
  return { path, query: new URLSearchParams(query), route };
}

function matcherOf(pattern: string) {
  const literal = (part: string) => part.replace(/[.+?^${}()|[\]\\]/g, '\\$&');
  const parts = pattern.split(id).map((part) => literal(part).replace(/\*+/g, '[^/]*'));
  return parts.join('([^/]+)');
}

function decoded(value: string) {
  try {
    return decodeURIComponent(value);
  } catch {
    return value;
  }
}

/** Decoded for comparing, but with a slash inside a segment still told from one between them. */
const plain = (segment: string) => segment.replace(/[%/]/g, encodeURIComponent);

/** The session that an address shows. It may go on past the pattern, with more path or query. */
export function sessionIdIn(pattern: string, address: string): string | undefined {
  const [wanted, actual] = [partsOf(pattern), partsOf(address)];
  const path = actual.path.split('/').map(decoded).map(plain).join('/');
  const matches = [
    new RegExp(`^${matcherOf(decoded(wanted.path).replace(/\/$/, ''))}(?:/|$)`).exec(path),
    ...[...wanted.query].map(([name, value]) =>
      new RegExp(`^${matcherOf(value)}$`).exec(plain(actual.query.get(name) ?? '')),
    ),
  ];
  if (matches.includes(null)) return undefined;
  if (wanted.route.includes(id)) return sessionIdIn(wanted.route, actual.route);
  const found = matches.find((match) => match?.[1])?.[1];
  return found && decoded(found);
}

/** A pattern with a wildcard can't be turned back into an address, so it leads to the app's home. */
export const pathOfSession = (pattern: string, sessionId: string) =>
  pattern.includes('*')
    ? '/'
    : pattern.replace(id, () => encodeURIComponent(sessionId.toWellFormed()));

export const addressIn = ({ pathname, search, hash }: URL | Location) => pathname + search + hash;
