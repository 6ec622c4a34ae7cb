import { describe, expect, test } from 'vitest';
import { calling, hungTool, outcomes } from '../../rig/opencode/scenes.ts';
import { useOpenCode } from '../../rig/opencode/suite.ts';

const password = 'correct-horse';

describe.each([
  ['1.15.0', { password, release: '1.15.0' }],
  ['as pinned', { password }],
])('OpenCode %s', (_, options) => {
  const { app, browser } = useOpenCode(options);

  test("a stop works with the browser's Basic login, and the password isn't stored", async () => {
    const { id } = await calling(app, 'Behind a login', hungTool);
    const tab = await browser.open(app.url(id), {
      before: (page) => page.authenticate({ username: 'opencode', password }),
    });
    // From here on, only what the browser remembers can sign anything in.
    await tab.page.authenticate(null);
    await tab.reaches('working');
    await tab.press('Force stop');
    await tab.reaches('idle');
    expect(await outcomes(app, id)).toEqual(['error']);

    const stored = await browser.inExtension(async () =>
      JSON.stringify([await chrome.storage.local.get(), await chrome.storage.session.get()]),
    );
    expect(stored).toContain(id);
    expect(stored).not.toContain(password);
    expect(stored).not.toContain(btoa(`opencode:${password}`));
  });
});
