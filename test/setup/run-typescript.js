// Runs a TypeScript file with the apps' Node, as Node 20 can't. That Node only strips types, so a
// function that is sent to a page arrives as it was written.
import { spawn } from 'node:child_process';
import { appsNode } from './apps-node.js';

const flags = ['--experimental-strip-types', '--disable-warning=ExperimentalWarning'];
const child = spawn(appsNode(), [...flags, ...process.argv.slice(2)], { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
child.on('exit', (code) => process.exit(code ?? 1));
