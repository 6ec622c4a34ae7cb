import type { BackendMeta } from '@/lib/backends/meta';
import { majorVersion } from './major-version';

export default {
  id: 'opencode',
  name: 'OpenCode',
  newestTested: '1.19.5',
  detect: async () => (await majorVersion()) === 1,
  auth: {},
} satisfies BackendMeta;
