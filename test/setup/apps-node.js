import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const pinnedAppsDir = fileURLToPath(new URL('../apps/', import.meta.url));
/** Where the apps under test are installed. `npm run test:latest` names a folder of its own. */
export const appsDir = process.env.APPS_DIR ?? pinnedAppsDir;
export const privateNodeDir = `${pinnedAppsDir}.node`;

const [major, minor] = process.versions.node.split('.').map(Number);
const installedNodeWillDo = major > 22 || (major === 22 && minor >= 19);

/** The Node that runs the real apps, which need 22.19; undefined until one is set up. */
export function appsNode() {
  if (installedNodeWillDo) return process.execPath;
  const node = `${privateNodeDir}/bin/node`;
  return existsSync(node) ? node : undefined;
}
