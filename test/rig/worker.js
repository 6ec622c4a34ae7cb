import { until } from './until.js';

const isWorker = (target) =>
  target.type() === 'service_worker' && target.url().endsWith('/background.js');

/** Runs `action(scope, ...args)` against the global scope of the extension's worker. */
export async function inWorker(browser, action, ...args) {
  const call = (scope) => `(${action})(${scope}, ...${JSON.stringify(args)})`;
  if (browser.name === 'firefox') {
    return browser.inExtension(
      `browser.runtime.getBackgroundPage().then((page) => ${call('page')})`,
    );
  }
  const worker = await (await browser.driver.waitForTarget(isWorker)).worker();
  return worker.evaluate(call('globalThis'));
}

/** Ends the worker as the browser may at any time, and waits until a new one has started. */
export async function endWorker(browser) {
  await inWorker(browser, (scope) => {
    scope.isOld = true;
  });
  if (browser.name === 'firefox') await inWorker(browser, (scope) => scope.location.reload());
  else await (await (await browser.driver.waitForTarget(isWorker)).worker()).close();
  await until('a new worker runs', () => inWorker(browser, (scope) => !scope.isOld), {
    timeoutMs: 60_000,
  });
}

/** Notes each notification on its way to the browser. Returns a way to read them. */
export async function recordNotifications(browser) {
  await inWorker(browser, (scope) => {
    const { notifications } = scope.browser ?? scope.chrome;
    if (!scope.notified) {
      const create = notifications.create.bind(notifications);
      notifications.create = (id, options, ...rest) => {
        scope.notified.push({ id, ...options });
        return create(id, options, ...rest);
      };
    }
    scope.notified = [];
  });
  return async () => JSON.parse(await inWorker(browser, (scope) => JSON.stringify(scope.notified)));
}
