import { sessionIdIn } from '@/lib/backends/opencode/paths';
import type { CreatePage } from '@/lib/content/backend';

export const createPage: CreatePage = () => ({
  sessionId: () => sessionIdIn(location),
  isBusy: () => false,
  composer: () => document.querySelector('[data-component="session-composer-dock"]'),
});
