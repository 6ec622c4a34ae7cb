import { installedBuild } from '@/lib/platform/build';
import { onMessage } from '@/lib/platform/messages';
import { reloadedFor, reloadOnce } from '@/lib/storage/reload-once';

/** Says which build this worker is, and makes way for the installed one if that is another. */
export function handleBuild() {
  // Firefox's build has none.
  const build: string | undefined = import.meta.env.BUILD;
  onMessage('getBuild', () => build);
  if (!build) return;
  void (build === installedBuild() ? reloadedFor.removeValue() : reloadOnce());
}
