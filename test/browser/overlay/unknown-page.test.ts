import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../rig/loopback.ts';
import { useBrowser } from '../../rig/suite.ts';
import { boxOfButton, coversPartOf, hitAt, middleOf } from './support.ts';

const browser = useBrowser();

const pageWith = (css) => `<!doctype html><link rel="icon" href="data:,"><style>
  body { margin: 0 }
  main { height: 100vh; display: flex; flex-direction: column }
  article { flex: 1; background: #eee }
  form { position: relative }
  textarea { display: block; box-sizing: border-box; width: 100%; height: 80px }
  ul { position: absolute; inset: auto 0 100%; z-index: 10; height: 200px; margin: 0; background: #fff }
  ${css}
  </style><main><article>Transcript</article><form><textarea></textarea></form></main><script>
  const [form] = document.forms;
  form.oninput = ({ target }) => target.value ? form.append(document.createElement('ul')) : form.lastChild.remove();
  </script>`;

async function openProfiled(css) {
  const app = await serve(({ url }, response) => {
    const isStatus = url.startsWith('/api/');
    response
      .writeHead(200, { 'content-type': isStatus ? 'application/json' : 'text/html' })
      .end(isStatus ? '{"state":"busy"}' : pageWith(css));
  });
  onTestFinished(() => app.close());
  const profile = JSON.stringify({
    version: 1,
    name: 'Unknown',
    origin: app.origin,
    sessionUrl: '/chat/{{id}}',
    status: [{ path: '/api/{{id}}', read: { state: '$.state' } }],
    states: { running: ['busy'], idle: ['idle'] },
    stop: [{ method: 'POST', path: '/api/{{id}}/stop' }],
  });
  const profiles = { [app.origin]: profile };
  await browser.inExtension((items) => chrome.storage.local.set(items), { profiles });
  return browser.open(`${app.origin}/chat/1`);
}

test('with no composer, the pill takes the corner', async () => {
  const tab = await openProfiled('form { display: none }');
  const box = await boxOfButton(tab, 'Force stop');
  expect(box.y).toBeGreaterThan(700);
  expect(await hitAt(tab, middleOf(box))).toBe('Force stop');
});

test.for([
  ['a menu with a low z-index', ''],
  ['an app in a layer of its own', 'main { position: fixed; inset: 0; z-index: 5000 }'],
  [
    'an app that is moved and clipped',
    'main { transform: scale(1); margin: 0 100px; overflow: hidden }',
  ],
  [
    'a raised transcript',
    'article { position: absolute; inset: 0 0 80px; z-index: 100 } form { margin-top: auto } ul { z-index: 200 }',
  ],
  ['a composer in a layer of its own', 'form { z-index: 10 }'],
])(
  "on a profile's page with %s, the pill is over the transcript and under the menu",
  async ([, css]) => {
    const tab = await openProfiled(css);
    const atStop = async () => hitAt(tab, middleOf(await boxOfButton(tab, 'Force stop')));
    await expect.poll(atStop).toBe('Force stop');
    expect(await tab.roomAbove('form')).toBeCloseTo(8, 0);

    await tab.page.type('textarea', '/');
    await expect.poll(() => coversPartOf(tab, 'ul')).toBe(false);
    await tab.page.keyboard.press('Backspace');
    await expect.poll(atStop).toBe('Force stop');
  },
);
