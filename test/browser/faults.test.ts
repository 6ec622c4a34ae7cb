import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../rig/loopback.ts';
import { bash, neverReturns } from '../rig/pi-web/page.ts';
import { usePiWeb } from '../rig/pi-web/suite.ts';

const { pi, proxy, browser, watch, setSite } = usePiWeb({ companion: true });
const json = { 'content-type': 'application/json' };
const answer =
  (status, body, headers = json) =>
  (_, response) =>
    response.writeHead(status, headers).end(body);

function endless(_, response) {
  const more = () => response.write(' '.repeat(1 << 20), (error) => error || more());
  response.writeHead(200, json);
  more();
}

test('each bad answer is offline with its cause, never idle or stuck, and passes', {
  timeout: 300_000,
}, async () => {
  const strayed = [];
  const elsewhere = await serve((request, response) =>
    response.end(String(strayed.push(request.url))),
  );
  onTestFinished(elsewhere.close);
  const { tab } = await watch('Faults', neverReturns);
  const states = await tab.recordStates();
  const readNow = () =>
    browser.inExtension(
      (server) => chrome.runtime.sendMessage({ type: 'readNow', data: { server }, timestamp: 0 }),
      `${proxy.origin} `,
    );

  for (const [fault, words] of [
    [() => {}, 'not answering'],
    [
      (_, response) => response.writeHead(200, json).write('{"runn', () => response.destroy()),
      /reached|understood/,
    ],
    [answer(401, '{}'), 'signed out'],
    [answer(403, ''), 'HTTP 403'],
    [answer(429, '', { 'retry-after': '1' }), 'fewer requests'],
    [answer(502, '<h1>Bad Gateway</h1>', { 'content-type': 'text/html' }), 'HTTP 502'],
    [answer(302, '', { location: '/login' }), 'redirect'],
    [answer(307, '', { location: elsewhere.origin }), 'redirect'],
    [answer(200, '<!doctype html>', { 'content-type': 'text/html' }), 'not JSON'],
    [answer(200, '{"runningSessionIds":null}'), 'runningSessionIds'],
    [
      (_, response) =>
        response.writeHead(200, { ...json, 'content-length': 1e8 }).write(' '.repeat(9999)),
      '16 MB',
    ],
    [endless, '16 MB'],
  ]) {
    proxy.setFault(fault);
    await readNow();
    await tab.reaches('offline');
    await expect.poll(() => tab.text()).toMatch(words);
    proxy.setFault(undefined);
    await tab.reaches('working');
  }
  expect(new Set(await states())).toEqual(new Set(['working', 'offline']));
  expect([strayed, proxy.commands()]).toEqual([[], []]);
});

test('a stop that cannot be checked is not called a success', async () => {
  const { id, tab } = await watch('Unchecked', neverReturns);
  proxy.setFault((request, response, forward) =>
    proxy.commands().length > 0
      ? answer(200, '{"success":true,"data":null}')(request, response)
      : forward(),
  );
  await tab.press('Force stop');
  await tab.reaches('offline');
  expect(await tab.text()).toContain('may still be running');
  proxy.setFault(undefined);
  await tab.reaches('working');
  expect(await pi.isRunning(id)).toBe(true);
  expect((await browser.stored('history'))[0].receipt.outcome).toBe('unconfirmed');
});

test('a server that restarts during a stop shows the call that it left open', async () => {
  const { tab } = await watch('Restarts', bash('hang before call'));
  proxy.setFault(({ body }, response, forward) =>
    body.includes('"abort"') ? pi.kill().then(() => response.destroy()) : forward(),
  );
  await tab.press('Force stop');
  await tab.reaches('offline');
  await pi.start();
  await tab.reaches('interrupted');
});

test.each([-10, 10])("a server's clock that is %i min off changes no time", async (minutes) => {
  const offMs = minutes * 60_000;
  proxy.setFault((_request, _response, forward) =>
    forward({
      headers: { date: new Date(Date.now() + offMs).toUTCString() },
      text: (body) =>
        body.replace(/"timestamp":(\d+)/g, (_, at) => `"timestamp":${Number(at) + offMs}`),
    }),
  );
  const { tab } = await watch(`Clock ${minutes}`, {
    calls: [['bash', { command: 'sleep 240', timeout: 240 }]],
  });
  expect(await tab.text()).toMatch(/Working\s+bash · (quiet )?0:\d\d · gives up in [34]:\d\d/);
});

test('a stream that dies silently does not make a busy session stuck', async () => {
  // Just over the 40 s that it takes to miss a heartbeat.
  await setSite({ stuckS: 42 });
  let isDead = false;
  proxy.setFault(({ url }, _response, forward) => {
    const isFirstStream = url.endsWith('/events') && !isDead;
    forward({ text: (body) => (isFirstStream && isDead ? '' : body) });
  });
  const { tab } = await watch('Prints', bash('while sleep 0.5; do date; done'));
  const states = await tab.recordStates();
  const streams = () => proxy.asked().filter(({ url }) => url.endsWith('/events')).length;
  const before = streams();
  isDead = true;
  await expect.poll(streams, { timeout: 90_000 }).toBeGreaterThan(before);
  await tab.reaches('working');
  expect(await states()).not.toContain('stuck');
});

test('markup, control characters and 1 MB of arguments stay text, clipped', async () => {
  const markup = '<img src=x onerror="document.title=1">';
  await setSite({ stuckS: 1 });
  const { tab } = await watch(`${markup}\u001b[31m`, {
    calls: [['never_returns', { note: `${markup}\u0007${'x'.repeat(1e6)}` }]],
  });
  await tab.reaches('stuck');
  const popup = await browser.openPage('popup');
  const options = await browser.openPage('options');
  for (const view of [tab, popup, options]) {
    await expect.poll(() => view.text()).toContain(markup);
    expect((await view.text()).length).toBeLessThan(5000);
    expect(await view.text()).not.toMatch(/[^\P{Cc}\n\t]/u);
    const image = view === tab ? 'unstick-overlay >>> img' : 'img[src=x]';
    expect(await view.page.$(image)).toBeNull();
  }
});
