import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { defineWxtModule } from 'wxt/modules';

/** Builds each backend's content half as `overlay-<folder>.js`, so that a page loads only its own. */
export default defineWxtModule((wxt) => {
  wxt.hook('entrypoints:found', (_, entrypoints) => {
    const backends = join(wxt.config.root, 'lib/backends');
    for (const folder of readdirSync(backends).sort()) {
      const inputPath = join(backends, folder, 'content/index.ts');
      if (!existsSync(inputPath)) continue;
      entrypoints.push({ name: `overlay-${folder}`, inputPath, type: 'unlisted-script' });
    }
  });

  // The polyfill would be a fifteenth of each overlay.
  wxt.hook('vite:build:extendConfig', ([entrypoint], config) => {
    if (!entrypoint?.name.startsWith('overlay-')) return;
    const native = join(wxt.config.root, 'lib/content/native-browser.ts');
    config.resolve = {
      ...config.resolve,
      alias: { ...config.resolve?.alias, 'webextension-polyfill': native },
    };
  });
});
