import { describe, expect, test } from 'vitest';
import { calling, hungTool } from '../rig/opencode/scenes.ts';
import { openPaired } from '../rig/opencode-2/page.ts';
import { calling as callingIn2 } from '../rig/opencode-2/scenes.ts';
import { scanning } from '../rig/pentagi/scenes.ts';
import { usePentagi } from '../rig/pentagi/suite.ts';
import { visitFlow } from '../rig/pentagi/visit.ts';
import { useApp, useBrowser } from '../rig/suite.ts';
import { boxOfButton } from './overlay/support.ts';

const browser = useBrowser();

/** Runs in the page: strips the attributes that `hooks` select, as soon as the app sets them. */
function stripHooks(hooks) {
  const strip = () => {
    for (const [selector, attribute] of hooks) {
      for (const element of document.querySelectorAll(selector)) element.removeAttribute(attribute);
    }
  };
  new MutationObserver(strip).observe(document, {
    subtree: true,
    childList: true,
    attributes: true,
  });
}

const attributes = (...names) => names.map((name) => [`[${name}]`, name]);

/** Loads the page anew as a release that has none of `hooks`, and presses Force stop there. */
async function stopWithout(tab, hooks) {
  await expect.poll(() => tab.badges()).not.toEqual([]);
  await tab.page.evaluateOnNewDocument(stripHooks, hooks);
  await tab.page.reload();
  await tab.reaches('working');
  // The window's corner shows that no composer was found.
  const { y, height } = await boxOfButton(tab, 'Force stop');
  expect(tab.page.viewport().height - y - height).toBeLessThan(20);
  expect(await tab.badges()).toEqual([]);
  await tab.press('Force stop');
  await tab.reaches('idle');
  await expect.poll(() => tab.text()).toContain('Stopped');
}

const name = 'with no composer or row found, the pill shows and Force stop works';

describe('pi-web', () => {
  const pi = useApp('pi-web');
  test(name, async () => {
    const id = await pi.run('Restyled', { stall: true });
    const hooks = [
      ['.chat-input-textarea', 'class'],
      ['[type="file"]', 'type'],
      ...attributes('title'),
    ];
    await stopWithout(await browser.open(pi.url(id)), hooks);
    expect(await pi.isRunning(id)).toBe(false);
  });
});

describe('OpenCode 1', () => {
  const app = useApp('opencode');
  test(name, async () => {
    const { id } = await calling(app, 'Restyled', hungTool);
    await stopWithout(await browser.open(app.url(id)), [
      ['[data-component="session-prompt-dock"]', 'data-component'],
      ...attributes('data-action', 'data-titlebar-tab-link', 'data-timeline-row'),
      ...attributes('data-timeline-part-id', 'data-timeline-part-ids'),
    ]);
    expect(await app.status(id)).toBe('idle');
  });
});

describe('OpenCode 2', () => {
  const app = useApp('opencode-2');
  test(name, async () => {
    const id = await callingIn2(app, 'Restyled', hungTool);
    await stopWithout(await openPaired(browser, app, id), [
      ['[data-component="session-composer-dock"]', 'data-component'],
      ...attributes('data-action', 'data-titlebar-tab-link', 'data-timeline-row'),
      ...attributes('data-timeline-part-id', 'data-timeline-part-ids'),
    ]);
    expect(await app.isRunning(id)).toBe(false);
  });
});

describe('PentAGI', () => {
  const start = usePentagi();
  test(name, async () => {
    const pentagi = await start();
    const flow = scanning(pentagi.world, 'Restyled');
    const hooks = [['textarea[name]', 'name'], ...attributes('data-sidebar', 'aria-current')];
    await stopWithout(await visitFlow(browser, pentagi, flow), hooks);
    expect(flow.run.active).toBe(false);
  });
});
