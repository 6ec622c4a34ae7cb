import { byFolder } from './by-folder';
import type { CreatePage } from './types';

export const pages = byFolder(
  import.meta.glob<CreatePage>('./*/page.{ts,tsx}', { eager: true, import: 'default' }),
);
