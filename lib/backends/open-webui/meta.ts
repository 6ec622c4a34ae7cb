import type { BackendMeta } from '@/lib/backends/meta';

declare module '@/lib/model/action' {
  interface Actions {
    /** Has the page give up on a task that can't be stopped. */
    'free-page': true;
  }
}

// Not the title, which an operator can change.
const marks = ['script[src$="/static/loader.js"]', 'link[rel="search"][href$="/opensearch.xml"]'];

export default {
  id: 'open-webui',
  name: 'Open WebUI',
  newestTested: '0.12.4',
  // Tokens are stored only once a reply has ended, which is too late for a budget.
  reports: ['steps', 'subagents'],
  detect: () => marks.every((mark) => document.querySelector(mark)),
} satisfies BackendMeta;
