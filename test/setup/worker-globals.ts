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

const lockQueues = new Map();
globalThis.navigator ??= {};
navigator.locks ??= {
  request(name, task) {
    const done = (lockQueues.get(name) ?? Promise.resolve()).then(task);
    lockQueues.set(
      name,
      done.catch(() => {}),
    );
    return done;
  },
};
