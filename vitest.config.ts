import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { parseCLI } from 'vitest/node';
import { companionPlugin } from './modules/companion.ts';

// `npm test` runs the short suite, unless it is given a file or a test's name to look for.
const { filter, options } = parseCLI(['vitest', ...process.argv.slice(2)], {
  allowUnknownOptions: true,
});
const isShort = options.mode === 'short' && filter.length === 0 && !options.testNamePattern;
const slow = isShort ? ['**/*.slow.test.ts'] : [];

const withRealApps = {
  // A real app and a real browser are a machine's worth of work.
  fileParallelism: false,
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000 } },
};
const inWorker = { setupFiles: 'test/setup/worker-globals.ts' };

const root = fileURLToPath(new URL('.', import.meta.url));

const project = (name, settings) => ({
  plugins: [companionPlugin(root)],
  resolve: { alias: { '@': root } },
  test: { name, include: [`test/${name}/**/*.test.ts`], exclude: slow, ...settings },
});

/** One suite runs in both. A file named `*.chromium.test.ts` tests what only that browser has. */
const browser = (name, other) =>
  project(name, {
    ...withRealApps,
    provide: { browser: name },
    include: [`test/browser/**/*${isShort ? '.main' : ''}.test.ts`],
    exclude: [`**/*.${other}.test.ts`, `**/*.${other}.main.test.ts`],
  });

export default defineConfig({
  test: {
    globalSetup: 'test/setup/app-pool.ts',
    projects: [
      project('unit', inWorker),
      project('integration', inWorker),
      project('contract', { ...withRealApps, ...inWorker }),
      browser('chromium', 'firefox'),
      browser('firefox', 'chromium'),
    ],
  },
});
