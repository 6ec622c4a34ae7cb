import { byFolder } from './by-folder';
import type { Detect } from './types';

const detectors = byFolder(
  import.meta.glob<Detect>('./*/detect.ts', { eager: true, import: 'default' }),
);

/** The ids of the backends that recognise this page. */
export async function detectAll() {
  const found = [];
  for (const [id, detect] of detectors) if (await detect()) found.push(id);
  return found;
}
