import { fakeBrowser } from 'wxt/testing/fake-browser';

// What a backend finds in the worker, and Node lacks.
globalThis.browser = globalThis.chrome = fakeBrowser;

Promise.withResolvers ??= () => {
  const resolvers = {};
  resolvers.promise = new Promise((resolve, reject) =>
    Object.assign(resolvers, { resolve, reject }),
  );
  return resolvers;
};
