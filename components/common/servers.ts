import { signal } from '@preact/signals';
import type { ServerView } from '@/lib/model/views';
import { failureText, t } from '@/lib/platform/i18n';
import { connectPort, overviewPort } from '@/lib/platform/ports';
import { accessTo } from './site-access';

/** Every server that the worker watches. Undefined until it has said. */
export const servers = signal<ServerView[]>();

connectPort<ServerView[]>({
  name: overviewPort,
  signal: new AbortController().signal,
  onUpdate(views) {
    servers.value = views;
  },
});

/** Without a tab, Unstick has no login or no way to reach it. */
export const needsTab = ({ failure, tabIds }: ServerView) =>
  failure?.cause === 'needs-tab' || (failure?.cause === 'signed-out' && tabIds.length === 0);

/** Whether Unstick would notice a run on a site just now. `why` explains a failure. */
export function watchStatusOf(origin: string): { text: string; why?: string } {
  const access = accessTo(origin);
  if (access !== 'on') return { text: t(`site_${access}`) };
  const own = servers.value?.filter((server) => server.origin === origin) ?? [];
  if (own.some(({ polledAt, failure }) => polledAt && !failure)) return { text: t('site_on') };
  const { failure } = own.find((server) => !needsTab(server)) ?? {};
  return failure
    ? { text: t('site_unwatched'), why: failureText(failure) }
    : { text: t('site_with_tab') };
}
