import { onTestFinished } from 'vitest';
import { serve } from './loopback.ts';

const pageWith = (css) => `<!doctype html><link rel="icon" href="data:,"><style>
  body { margin: 0 }
  main { height: 100vh; display: flex; flex-direction: column }
  article { flex: 1; overflow: auto; background: #eee }
  p { text-align: end }
  form { position: relative; display: flex }
  textarea { flex: 1; box-sizing: border-box; height: 80px; margin: 0 }
  ul { position: absolute; inset: auto 0 100%; z-index: 10; height: 200px; margin: 0; background: #fff }
  ${css}
  </style><main>
  <article>${'<p>A line of the transcript, with <a href="#">a link</a>'.repeat(60)}</article>
  <form><textarea></textarea><button type="button">Stop</button></form>
  </main><script>
  const [form] = document.forms;
  const menu = Object.assign(document.createElement('ul'), { textContent: 'Commands' });
  form.oninput = ({ target }) => target.value ? form.append(menu) : menu.remove();
  </script>`;

/** A small chat app that only a profile knows, laid out by `css`, with a run open in a tab. */
export async function openUnknownApp(browser, css = '', more = {}) {
  let state = 'busy';
  const app = await serve(({ url, method }, response) => {
    if (method === 'POST') state = 'idle';
    const isApi = url.startsWith('/api/');
    response
      .writeHead(200, { 'content-type': isApi ? 'application/json' : 'text/html' })
      .end(isApi ? JSON.stringify({ state }) : pageWith(css));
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
    ...more,
  });
  const profiles = { [app.origin]: profile };
  await browser.inExtension((items) => chrome.storage.local.set(items), { profiles });
  return { app, tab: await browser.open(`${app.origin}/chat/1`) };
}
