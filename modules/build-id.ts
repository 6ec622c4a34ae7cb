import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { addViteConfig, defineWxtModule } from 'wxt/modules';

const folders = ['companion', 'components', 'entrypoints', 'lib', 'modules'];
const files = ['package.json', 'package-lock.json', 'wxt.config.ts'];

/** A hash of the sources, so that a build can be reproduced: on Windows too, and from the archive. */
export function buildIdOf(root: string) {
  const paths = folders
    .flatMap((top) =>
      readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map(
        (path) => `${top}/${path.replaceAll(sep, '/')}`,
      ),
    )
    .filter((path) => !path.includes('/.') && statSync(join(root, path)).isFile());
  const hash = createHash('sha256');
  for (const path of [...files, ...paths.sort()]) {
    hash.update(`${path}\0${readFileSync(join(root, path), 'utf8').replaceAll('\r\n', '\n')}\0`);
  }
  return hash.digest('hex').slice(0, 8);
}

/** Names the build in the manifest and in the worker, for `lib/platform/build.ts` to compare. */
export default defineWxtModule((wxt) => {
  // Firefox never keeps an old worker, and has no `version_name`.
  if (wxt.config.browser === 'firefox') return;
  const { version } = JSON.parse(readFileSync(join(wxt.config.root, 'package.json'), 'utf8'));
  const build = `${version} (${buildIdOf(wxt.config.root)})`;
  addViteConfig(wxt, () => ({ define: { 'import.meta.env.BUILD': JSON.stringify(build) } }));
  wxt.hook('build:manifestGenerated', (_, manifest) => {
    manifest.version_name = build;
  });
});
