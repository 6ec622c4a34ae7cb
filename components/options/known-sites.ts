import { metas } from '@/lib/backends/meta';
import { translate } from '@/lib/platform/i18n';
import type { Settings } from '@/lib/storage/settings';
import { seenSites } from '@/lib/storage/sites';
import { storageSignal } from '../common/stored';

const seen = storageSignal(seenSites);

export const appName = (backend: string) => translate(metas.get(backend)?.name ?? backend);

/** The sites that the user has opened or set up. `backend` is the one last used there. */
export const knownSites = ({ sites }: Settings) =>
  Object.keys({ ...sites, ...seen.value })
    .sort()
    .map((origin) => ({ origin, site: sites[origin] ?? {}, backend: seen.value?.[origin] }));

export type KnownSite = ReturnType<typeof knownSites>[number];
