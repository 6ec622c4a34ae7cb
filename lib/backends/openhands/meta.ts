import type { BackendMeta } from '@/lib/backends/meta';

export default {
  id: 'openhands',
  name: 'OpenHands',
  // The agent server's version. Canvas doesn't tell its own.
  newestTested: '1.49.1',
  reports: ['steps', 'tokens', 'cost', 'subagents'],
  detect: () => document.querySelector('body[data-agent-server-ui]') !== null,
} satisfies BackendMeta;
