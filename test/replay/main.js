// `npm run replay -- DIR [--json]`
import { load } from './load.js';

const { main } = await load('test/replay/command.ts');
// As after `| head`.
process.stdout.on('error', () => process.exit());
process.exitCode = await main(process.argv.slice(2));
