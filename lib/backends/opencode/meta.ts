import { majorVersion } from '@/lib/backends/kit/opencode/major-version';
import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'opencode',
  name: 'OpenCode',
  newestTested: '1.19.5',
  reports: ['steps', 'tokens', 'cost', 'subagents'],
  detect: async () => (await majorVersion()) === 1,
  auth: {},
} satisfies BackendMeta;
