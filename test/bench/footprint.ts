import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { buildDir } from '../rig/browser.ts';
import { serve } from '../rig/loopback.ts';
import { part } from './tools.ts';

const script = (name) => readFileSync(`${buildDir('chromium')}/${name}.js`);
const page = `<link rel="icon" href="data:,"><p>Hello</p><script>
  let changes = 0;
  addEventListener('DOMContentLoaded', () => new MutationObserver((records) => { changes += records.length; })
    .observe(document, { subtree: true, childList: true, attributes: true }));
</script>`;

export const footprint = part(async ({ row, own, browser }) => {
  let asked = 0;
  const server = await own(
    serve((_, response) => {
      asked++;
      response.writeHead(200, { 'content-type': 'text/html' }).end(page);
    }),
  );
  const tab = await (await browser()).open(server.origin);
  await delay(10_000);
  const [extra, changes] = [asked - 1, await tab.page.evaluate('changes')];
  const kb = script('detect').length / 1000;
  row(
    'An unrelated loopback page',
    `${extra} requests, ${changes} DOM changes, ${kb.toFixed(1)} kB of script`,
    '',
    'none, ≤ 20 kB',
    extra + changes === 0 && kb <= 20,
  );

  const apps = readdirSync(buildDir('chromium')).flatMap(
    (file) => file.match(/^overlay-(.*)\.js$/)?.[1] ?? [],
  );
  const sizes = apps.map((app) => gzipSync(script(`overlay-${app}`)).length / 1000);
  row(
    `Overlay code, gzipped; ${apps.join(', ')}`,
    sizes.map((size) => `${size.toFixed(1)} kB`).join(', '),
    '',
    'each ≤ 40 kB',
    apps.length > 0 && Math.max(...sizes) <= 40,
  );
});
