import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const root = fileURLToPath(new URL('../..', import.meta.url));
const config = { configFile: false, root, logLevel: 'silent', resolve: { alias: { '@': root } } };

/** Loads a TypeScript file of the project through Vite, so any Node will do, with no set-up. */
export const load = async (path) => (await runnerImport(root + path, config)).module;
