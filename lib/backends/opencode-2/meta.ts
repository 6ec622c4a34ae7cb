import type { BackendMeta } from '@/lib/backends/meta';
import { majorVersion } from '@/lib/backends/opencode/major-version';

export default {
  id: 'opencode-2',
  name: 'OpenCode',
  sharesSwitchWith: 'opencode',
  newestTested: '2.2.5',
  detect: async () => (await majorVersion()) === 2,
} satisfies BackendMeta;
