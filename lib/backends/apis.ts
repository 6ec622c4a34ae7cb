import { byFolder } from './by-folder';
import type { BackendApi } from './types';

export const apis = byFolder(
  import.meta.glob<BackendApi>('./*/api.ts', { eager: true, import: 'default' }),
);
