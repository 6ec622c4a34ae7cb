import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { companionPlugin } from '../../../modules/companion.ts';

const root = fileURLToPath(new URL('../../..', import.meta.url));

/** Puts the plain app's backend beside OpenHands', since the worker finds backends by their folder. */
const withPlainBackend = {
  name: 'plain-backend',
  enforce: 'pre',
  load: (id) =>
    id.endsWith('/lib/backends/openhands/background/index.ts')
      ? `import * as own from '${id}?own';
         import * as plain from '${root}test/integration/harness/plain-backend.ts';
         export const requestPaths = [...(own.requestPaths ?? []), ...plain.requestPaths];
         export const connect = (host) => (host.http.origin === plain.origin ? plain : own).connect(host);`
      : undefined,
};

/** Bundles the worker, since each start of one must have fresh modules and globals of its own. */
export default async function setUp(project) {
  const [{ output }] = await build({
    root,
    configFile: false,
    publicDir: false,
    logLevel: 'error',
    plugins: [companionPlugin(root), withPlainBackend],
    resolve: { alias: { '@': root } },
    define: { 'import.meta.env.FIREFOX': 'false' },
    build: {
      write: false,
      minify: false,
      target: 'esnext',
      lib: { entry: 'entrypoints/background.ts', name: 'background', formats: ['iife'] },
    },
  });
  project.provide('workerBundle', output[0].code);
}
