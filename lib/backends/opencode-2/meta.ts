import { majorVersion } from '@/lib/backends/kit/opencode/major-version';
import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'opencode-2',
  name: 'OpenCode',
  sharesSwitchWith: 'opencode',
  newestTested: '2.2.5',
  reports: ['steps', 'tokens', 'cost', 'subagents'],
  detect: async () => (await majorVersion()) === 2,
} satisfies BackendMeta;
