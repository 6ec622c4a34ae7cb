// Signed in by a pairing link, the page has a cookie. Otherwise it signs each request itself.

interface SavedServers {
  list?: { http?: { url?: string; password?: string } }[];
}

/** The page takes it out of its address at once, and forgets it at a reload. */
let linkToken = new URL(
  performance.getEntriesByType('navigation')[0]?.name ?? location.href,
).searchParams.get('auth_token');

/** The page may hold other servers' passwords too. */
function savedPassword() {
  const saved: SavedServers = JSON.parse(
    localStorage.getItem('opencode.global.dat:server') ?? '{}',
  );
  const own = saved.list?.find(({ http }) => http?.url?.replace(/\/$/, '') === location.origin);
  return own?.http?.password;
}

export function credentials() {
  const isSignedOut = document.querySelector('[data-component="connect-server"]') !== null;
  if (isSignedOut) linkToken = null;
  const password = !isSignedOut && savedPassword();
  const token = linkToken ?? (password && btoa(`opencode:${password}`));
  return token ? { authorization: `Basic ${token}` } : undefined;
}
