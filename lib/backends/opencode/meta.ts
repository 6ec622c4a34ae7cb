import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'opencode',
  name: 'OpenCode',
  detect: () => document.querySelector('script#oc-theme-preload-script') !== null,
  auth: {},
} satisfies BackendMeta;
