import { afterAll, afterEach, beforeAll, inject } from 'vitest';
import { borrowApp } from './borrow.ts';
import { startBrowser } from './browser.ts';

/** Starts something before a file's tests and closes it after. Its members appear once it is up. */
export function use(start) {
  const resource = {};
  beforeAll(async () => {
    Object.setPrototypeOf(resource, await start());
  });
  afterAll(() => resource.close?.());
  return resource;
}

/** A real app that the whole run shares. Each test finds it with no session. */
export function useApp(name, options) {
  const app = use(() => borrowApp(name, options));
  afterEach(() => app.reset());
  return app;
}

/** The browser of the Vitest project that is running. Tabs are closed after each test. */
export function useBrowser(options) {
  const browser = use(() => startBrowser(inject('browser'), options));
  afterEach(() => browser.closeTabs());
  return browser;
}
