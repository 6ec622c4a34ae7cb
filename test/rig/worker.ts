const isWorker = (target) =>
  target.type() === 'service_worker' && target.url().endsWith('/background.js');

const chromiumWorker = async ({ driver }) => (await driver.waitForTarget(isWorker)).worker();

const doors = new WeakMap();

/** Firefox's worker is reached through a page, and what that page made there dies with it. */
async function firefoxDoor(browser) {
  if (!doors.has(browser.driver)) {
    doors.set(browser.driver, await browser.openPage('welcome'));
    browser.tabs.pop();
  }
  return doors.get(browser.driver).page;
}

/** Runs `action(scope, ...args)` against the global scope of the extension's worker. */
export async function inWorker(browser, action, ...args) {
  const call = `(scope) => (${action})(scope, ...${JSON.stringify(args)})`;
  if (browser.name === 'chromium')
    return (await chromiumWorker(browser)).evaluate(`(${call})(globalThis)`);
  return (await firefoxDoor(browser)).evaluate(`browser.runtime.getBackgroundPage().then(${call})`);
}

/** Ends the worker, as the browser may at any time. */
export async function endWorker(browser) {
  if (browser.name === 'chromium') return (await chromiumWorker(browser)).close();
  const privileged = await browser.open('about:support');
  await privileged.page.evaluate(async (id) => {
    const { extension } = WebExtensionPolicy.getByID(id);
    await extension.terminateBackground({
      ignoreDevToolsAttached: true,
      disableResetIdleForTest: true,
    });
  }, browser.extensionId);
  await privileged.close();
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
