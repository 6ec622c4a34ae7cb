import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'pi-web',
  name: 'pi-web',
  newestTested: '0.12',
  reports: ['steps', 'tokens', 'cost', 'subagents'],
  // Not the login page: a request relayed from there would raise the browser's own login dialog.
  detect: () =>
    location.pathname !== '/login' &&
    document.querySelector('meta[name="application-name"][content="Pi Web"]') !== null,
  // A proxy's. pi-web's own page signs in with a form and a cookie.
  auth: { exceptRealm: 'Pi Web' },
} satisfies BackendMeta;
