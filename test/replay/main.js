// `npm run replay -- DIR [--json]`. Vite loads the TypeScript, so any Node will do, with no set-up.
import { fileURLToPath } from 'node:url';
import { runnerImport } from 'vite';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { module } = await runnerImport(`${root}test/replay/command.ts`, {
  configFile: false,
  root,
  logLevel: 'silent',
  resolve: { alias: { '@': root } },
});
// As after `| head`.
process.stdout.on('error', () => process.exit());
process.exitCode = await module.main(process.argv.slice(2));
