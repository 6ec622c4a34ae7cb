import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const patient = {
  // Real apps and browsers can stall on a shared machine. The report marks a test that needed it.
  retry: process.env.CI ? 1 : 0,
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000 } },
};

const project = (name, folder, options) => ({
  extends: true,
  test: { name, include: [`test/${folder}/**/*.test.ts`], ...options },
});

/** One suite runs in both. A file named `*.chromium.test.ts` tests what only that browser has. */
const browser = (name, other) =>
  project(name, 'browser', {
    ...patient,
    provide: { browser: name },
    exclude: [`**/*.${other}.test.ts`],
  });

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)) } },
  test: {
    // Each file runs a real app and a real browser, which is a machine's worth of work.
    fileParallelism: false,
    projects: [
      project('unit', 'unit'),
      project('contract', 'contract', { ...patient, setupFiles: 'test/setup/worker-globals.ts' }),
      browser('chromium', 'firefox'),
      browser('firefox', 'chromium'),
    ],
  },
});
