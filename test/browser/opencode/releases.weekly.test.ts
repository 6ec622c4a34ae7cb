import { describe, expect, test } from 'vitest';
import { appears, draft, stopButton, type } from '../../rig/opencode/page.ts';
import {
  begun,
  calling,
  hungTool,
  needsPermission,
  outcomes,
  subagent,
} from '../../rig/opencode/scenes.ts';
import { useLossyProxy, useOpenCode } from '../../rig/opencode/suite.ts';

describe.each([
  ['1.15.0', { release: '1.15.0' }],
  ['1.17.19', { release: '1.17.19' }],
  ['as pinned', undefined],
])('OpenCode %s', (release, options) => {
  const { app, browser, setLimits } = useOpenCode(options);

  test('Go to opens a hung session in any directory, where it is badged and stopped', async () => {
    await setLimits({ slowS: 1, stuckS: 2 });
    const first = await browser.open(app.url(await app.run('Elsewhere', { text: 'Done' })));
    await first.reaches('idle');
    const id = await app.runIn(app.otherProject, 'Stocktake', { calls: [hungTool] });
    await begun(app, id);
    const popup = await browser.openPage('popup');
    await popup.press('Go to', `[data-session="${id}"]`);

    const tab = await browser.tabAt(id);
    await appears(tab, stopButton);
    await tab.reaches('stuck');
    const badge = (beside) => ({
      session: id,
      state: 'stuck',
      beside: expect.stringContaining(beside),
    });
    // The older ones have no tabs in their title bar, and the oldest has no id on a call's card.
    const tabs = app.isOlder ? [] : [badge('Stocktake')];
    const cards = release === '1.15.0' ? [] : [badge('sync_inventory')];
    await expect.poll(() => tab.badges()).toMatchObject([...tabs, ...cards]);
    await type(tab, 'Are you back?');
    await tab.press('Force stop');
    await tab.reaches('idle');
    expect(await outcomes(app, id)).toEqual(['error']);
    expect(await draft(tab)).toBe('Are you back?');
  });

  test('Show it opens the subagent that asks', async () => {
    // 1.15 refuses a command that has no description.
    const command = ['bash', { ...needsPermission[1], description: 'Deploy' }];
    const asks = subagent(app, 'Deploy', { calls: [command] });
    const { id, calls } = await calling(app, 'Release', asks);
    const tab = await browser.open(app.url(id));
    await tab.reaches('needs-you');
    await tab.press('Show it');
    await expect.poll(() => tab.page.url()).toContain(calls[0].childId);
    await appears(tab, '[data-component="dock-prompt"]');
    await tab.reaches('needs-you');
  });
});

describe('a release that has renamed its composer, tabs and cards', () => {
  const { app, browser } = useOpenCode();
  const proxy = useLossyProxy(app);
  const hooks = /session-prompt-dock|prompt-submit|titlebar-tab-link|data-timeline-(part-id|row)/g;

  test('still gets a pill, whose Force stop works', async () => {
    const { id } = await calling(app, 'Redesigned', hungTool);
    proxy.setFault(async ({ url }, response, forward) => {
      if (!url.endsWith('.js')) return forward();
      const script = await (await fetch(app.origin + url)).text();
      response.writeHead(200, { 'content-type': 'text/javascript' });
      response.end(script.replace(hooks, '$&-2'));
    });
    const tab = await browser.open(app.url(id, proxy.origin));
    await appears(tab, '[data-component="session-prompt-dock-2"]');
    await tab.reaches('working');
    expect(await tab.badges()).toEqual([]);
    await tab.press('Force stop');
    await tab.reaches('idle');
    expect(await outcomes(app, id)).toEqual(['error']);
  });
});
