import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const patient = {
  testTimeout: 120_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 30_000 } },
};

const project = (name, folder, options) => ({
  extends: true,
  test: { name, include: [`test/${folder}/**/*.test.js`], ...options },
});

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)) } },
  test: {
    // Each file runs a real app and a real browser, which is a machine's worth of work.
    fileParallelism: false,
    projects: [
      project('unit', 'unit'),
      project('contract', 'contract', patient),
      project('chromium', 'browser', { ...patient, provide: { browser: 'chromium' } }),
      project('firefox', 'browser', { ...patient, provide: { browser: 'firefox' } }),
    ],
  },
});
