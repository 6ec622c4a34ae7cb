import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const appsDir = fileURLToPath(new URL('../apps/', import.meta.url));
export const privateNodeDir = `${appsDir}.node`;

const [major, minor] = process.versions.node.split('.').map(Number);
const installedNodeWillDo = major > 22 || (major === 22 && minor >= 19);

/** The Node that runs the real apps, which need 22.19; undefined until one is set up. */
export function appsNode() {
  if (installedNodeWillDo) return process.execPath;
  const node = `${privateNodeDir}/bin/node`;
  return existsSync(node) ? node : undefined;
}
