import { expect, test } from 'vitest';
import { bash, draft, hungScript, pressNativeStop, rescue } from '../../rig/pi-web/page.ts';
import { releases } from '../../rig/pi-web/releases.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

const { pi, proxy, open, watch } = usePiWeb();

test.each(Object.keys(releases))('%s: an ignored Stop ends in Install and stop', async (name) => {
  proxy.setRelease(releases[name]);
  const { id, tab } = await watch('Migrate', { calls: [hungScript] });
  await expect.poll(() => tab.text()).toContain('ctx_execute');
  await pi.command(id, { type: 'follow_up', message: 'Queued' });
  await pressNativeStop(tab);
  await rescue(tab);
  expect(await pi.results(id)).toMatchObject([{ toolName: 'ctx_execute', isError: true }]);
  await expect.poll(() => draft(tab)).toBe('Queued');
});

/** Serves `body` as the page, in front of the real API. It has only what the selectors look for. */
function servePage(name, body) {
  const head = '<meta name="application-name" content="Pi Web"><link rel="icon" href="data:,">';
  proxy.setRelease((request, response, forward) => {
    if (request.url.startsWith('/api/')) return releases[name](request, response, forward);
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>${head}${body}`);
  });
}

test("0.8.6: the composer and a call's card are found without their marks", async () => {
  const card = (text) => `<div><button><span>bash</span>${text}</button></div>`;
  servePage(
    '0.8.6',
    `<main style="height: 400px"><div>${card('earlier')}</div><div>${card('hung')}</div></main>
    <div><input type="file" hidden><div><textarea></textarea></div></div>`,
  );
  const { id, tab } = await watch('Unmarked', bash('sleep 3600'));
  await expect.poll(() => tab.badges()).toMatchObject([{ beside: 'bashhung' }]);
  await pi.command(id, { type: 'follow_up', message: 'Queued' });
  await tab.press('Force stop');
  await expect.poll(() => tab.page.$eval('textarea', ({ value }) => value)).toBe('Queued');
});

test('0.12: a sidebar row is found by its key, though another has its title', async () => {
  const id = await pi.run('Twin', bash('sleep 3600'));
  const row = (key, text) =>
    `<div data-row-key="session:group:${key}"><a class="session-tree-main" title="Twin">${text}</a></div>`;
  servePage('0.12', row('other', 'first') + row(id, 'second'));
  const tab = await open(id);
  await expect.poll(() => tab.badges()).toMatchObject([{ session: id, beside: 'second' }]);
});
