import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../rig/loopback.ts';
import { neverReturns } from '../rig/pi-web/page.ts';
import { usePiWeb } from '../rig/pi-web/suite.ts';

const { proxy, browser, watch, setSite } = usePiWeb({ companion: 'without feed' });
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

// The integration tests have the other faults. These rest on what a real `fetch` makes of them.
test('a bad response is offline with its cause, never idle or stuck, and passes', async () => {
  const strayed = [];
  const elsewhere = await serve((request, response) =>
    response.end(String(strayed.push(request.url))),
  );
  onTestFinished(elsewhere.close);
  const { tab } = await watch('Faults', neverReturns);
  const states = await tab.recordStates();
  for (const [fault, words] of [
    [
      (_, response) => response.writeHead(200, json).write('{"runn', () => response.destroy()),
      /reached|understood/,
    ],
    [answer(401, '{}'), 'signed out'],
    [answer(307, '', { location: elsewhere.origin }), 'redirect'],
    [endless, '16 MB'],
  ]) {
    proxy.setFault(fault);
    await tab.reaches('offline');
    await expect.poll(() => tab.text()).toMatch(words);
    proxy.setFault(undefined);
    await tab.reaches('working');
  }
  expect(new Set(await states())).toEqual(new Set(['working', 'offline']));
  expect([strayed, proxy.commands()]).toEqual([[], []]);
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
