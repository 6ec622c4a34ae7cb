import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'opencode',
  name: 'OpenCode',
  newestTested: '1.19.5',
  detect: () => document.querySelector('script#oc-theme-preload-script') !== null,
  auth: {},
} satisfies BackendMeta;
