import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { chooseFile } from '../../rig/files.ts';
import { serve } from '../../rig/loopback.ts';
import { useChat } from '../../rig/setbacks.ts';

const { app, browser, chat } = useChat('open-webui');
const example = JSON.parse(readFileSync('docs/examples/open-webui.profile.json', 'utf8'));

async function importing(profile) {
  onTestFinished(() => browser.inExtension(() => chrome.storage.local.remove('profiles')));
  const options = await browser.openAdvanced();
  await options.page.waitForSelector('input[name=profile]');
  await chooseFile(options, 'profile', JSON.stringify(profile));
  await options.page.waitForSelector('.requests');
  return options;
}

async function save(options) {
  await options.press('Save profile');
  await options.page.waitForSelector('[data-profile]');
}

test('the example signs in by a token, lists runs, sees a question, and comes first', async () => {
  const [hung, asking] = [
    await app.run('Sync', { calls: [chat.hungCall] }),
    await app.run('Ask', { calls: [chat.question] }),
  ];
  const tab = await chat.open(browser, app, asking);
  await browser.driver.deleteCookie(...(await browser.driver.cookies()));

  const options = await importing({ ...example, origin: app.origin });
  expect(await options.text()).toContain('Authorization: Bearer ‹localStorage "token"›');
  await options.fill('input[name=session]', hung);
  await options.press('Test', '.advanced');
  await expect.poll(() => options.text()).toMatch(/Working\s+sync_inventory/);
  await save(options);

  const popup = await browser.openPage('popup');
  await expect.poll(() => popup.text()).toContain(example.name);
  await expect
    .poll(() => popup.rows())
    .toEqual([
      { session: asking, state: 'needs-you' },
      { session: hung, state: 'working' },
    ]);
  await popup.press('Force stop', `[data-session="${hung}"]`);
  await expect.poll(() => app.isRunning(hung)).toBe(false);
  expect(await tab.state()).toBe('needs-you');
  const stored = await browser.inExtension(() => chrome.storage.local.get());
  expect(JSON.stringify(stored)).not.toContain(app.token);
});

test('headers come from a cookie and from JSON in sessionStorage', async () => {
  const seen = [];
  const page = `<script>
    document.cookie = 'csrf=a%2Bb=';
    sessionStorage.auth = '{"keys": [{"value": "k1"}]}';
  </script>`;
  const standIn = await serve(({ url, headers }, response) => {
    if (!url.startsWith('/api/'))
      return response.writeHead(200, { 'content-type': 'text/html' }).end(page);
    seen.push([headers['x-csrf'], headers['x-key']]);
    response.end('{"task_ids": [1]}');
  });
  onTestFinished(standIn.close);
  const headers = {
    'X-CSRF': { from: 'cookie', key: 'csrf' },
    'X-Key': { from: 'sessionStorage', key: 'auth', pick: '$.keys[0].value' },
    'X-Team': { from: 'localStorage', key: 'team' },
  };
  const options = await importing({ ...example, origin: standIn.origin, headers });
  await options.fill('input[name=session]', 's');
  await options.press('Test', '.advanced');
  await expect.poll(() => options.text()).toContain('No open tab');
  const tab = await browser.open(`${standIn.origin}/c/s`);
  await options.page.bringToFront();
  await options.press('Test', '.advanced');
  await expect.poll(() => options.text()).toMatch(/X-Team was not sent.*Working/s);
  await save(options);

  await tab.page.bringToFront();
  await tab.reaches('working');
  expect(seen.at(-1)).toEqual(['a+b=', 'k1']);
});
