import { metas } from '@/lib/backends/meta';
import type { BackendModule } from '@/lib/watch/backend';
import type { Backend } from '@/lib/watch/watcher';

const modules = import.meta.glob<BackendModule>('../backends/*/background/index.ts', {
  eager: true,
});

export const requestPaths = Object.values(modules).flatMap((module) => module.requestPaths);

export function backendOf(id: string): Backend {
  const meta = metas.get(id);
  const module = modules[`../backends/${meta?.folder}/background/index.ts`];
  if (!meta || !module) throw new Error(`No backend is called ${id}`);
  return { meta, connect: module.connect };
}
