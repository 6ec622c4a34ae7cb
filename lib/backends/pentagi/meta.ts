import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'pentagi',
  name: 'PentAGI',
  newestTested: '2.2',
  reports: ['tokens', 'cost', 'subagents'],
  detect: () =>
    /(^| — )PentAGI$/.test(document.title) && document.querySelector('div#root') !== null,
  // A proxy's. PentAGI itself responds with 403 to one who is signed out.
  auth: {},
} satisfies BackendMeta;
