import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { parseCLI } from 'vitest/node';
import { companionPlugin } from './modules/companion.ts';
import { Sequencer } from './test/setup/sequencer.ts';

// The mode names a suite: `short` for `npm test`, `all` for `test:all`. With none, or with a file or
// a test's name to look for, nothing is left out.
const { filter, options } = parseCLI(['vitest', ...process.argv.slice(2)], {
  allowUnknownOptions: true,
});
const suite = filter.length > 0 || options.testNamePattern ? undefined : options.mode;
const leftOut = {
  short: ['**/*.slow.test.ts', '**/*.weekly.test.ts'],
  all: ['**/*.weekly.test.ts'],
}[suite];

/** What differs between the browsers. The two suites test everything else in Chromium alone. */
const inFirefoxToo = [
  // The Origin rule, and seeing the page's own requests.
  'pi-web/{rescue.main,stop-requests}',
  // A self-signed certificate, and the relay through a tab.
  'pentagi/flows.main',
  // Logins: cookies, Basic, containers and private windows.
  '{opencode,opencode-2}/login',
  'watch/{logins,private,containers.firefox}',
  // The worker's end, permissions, installing and updating.
  'watch/{background,sites}',
  '{archive,upgrade,update.firefox}',
  // The switch, keeping awake, and pushes.
  'night/{push,short-night}',
  // Typing into an app's composer.
  'overlay/hand-back',
];

const withRealApps = {
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000 } },
};
const withoutBrowser = {
  setupFiles: 'test/setup/worker-globals.ts',
  // Most wait only on fake clocks, so a tight limit would just measure the machine.
  testTimeout: 300_000,
  // Some files compute while others wait on a server, so it takes four to fill two cores.
  maxWorkers: 4,
};
// More than two browsers at once would race the apps' own timers. They get the machine afterwards.
const withBrowser = { ...withRealApps, maxWorkers: 2, sequence: { groupOrder: 1 } };

const root = fileURLToPath(new URL('.', import.meta.url));

const project = (name, settings) => ({
  plugins: [companionPlugin(root)],
  resolve: { alias: { '@': root } },
  test: { name, include: [`test/${name}/**/*.test.ts`], exclude: leftOut ?? [], ...settings },
});

/** A file named `*.chromium.test.ts` tests what only that browser has. */
function browser(name, other) {
  const files = name === 'firefox' && leftOut ? inFirefoxToo : ['**/*'];
  const isMain = suite === 'short';
  return project(name, {
    ...withBrowser,
    provide: { browser: name },
    include: files.map((file) => `test/browser/${file}.test.ts`),
    exclude: [
      ...(leftOut ?? []),
      `**/*.${other}.test.ts`,
      ...(isMain ? ['**/!(*.main).test.ts'] : []),
    ],
  });
}

export default defineConfig({
  test: {
    globalSetup: 'test/setup/app-pool.ts',
    sequence: { sequencer: Sequencer },
    projects: [
      project('unit', withoutBrowser),
      project('integration', {
        ...withoutBrowser,
        globalSetup: 'test/integration/harness/bundle.ts',
        setupFiles: [withoutBrowser.setupFiles, 'test/setup/yield-cpu.ts'],
        // Each test has a world of its own, and a shared process keeps the worker's code compiled.
        isolate: false,
      }),
      project('contract', { ...withoutBrowser, ...withRealApps }),
      browser('chromium', 'firefox'),
      browser('firefox', 'chromium'),
    ],
  },
});
