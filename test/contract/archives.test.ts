import { existsSync, readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { contentsOf, run, unpack } from '../rig/archives.ts';

test("Mozilla's linter finds no error in the Firefox archive", async () => {
  const lint = [
    'node_modules/web-ext/bin/web-ext.js',
    'lint',
    '--no-config-discovery',
    '-o',
    'json',
  ];
  const { stdout } = await run(process.execPath, [...lint, '-s', unpack('firefox')]).catch(
    (failed) => failed,
  );
  expect(JSON.parse(stdout).errors).toEqual([]);
});

test("on Windows, Firefox's shortcut is not that of its History menu", () => {
  const { commands } = JSON.parse(contentsOf(unpack('firefox'))['manifest.json']);
  expect(commands['force-stop'].suggested_key).toEqual({
    default: 'Alt+Shift+S',
    windows: 'Alt+Shift+X',
  });
});

test.each(['chrome', 'firefox'])(
  'the %s archive asks for loopback only, and keeps its scripts small',
  (kind) => {
    const files = contentsOf(unpack(kind));
    const { manifest_version, host_permissions, content_scripts } = JSON.parse(
      files['manifest.json'],
    );
    const loopback = ['*://localhost/*', '*://127.0.0.1/*', '*://[::1]/*'];
    expect([manifest_version, host_permissions]).toEqual([3, loopback]);
    expect(content_scripts).toEqual([{ matches: loopback, js: ['detect.js'] }]);
    expect(files['detect.js'].length).toBeLessThanOrEqual(20_000);

    // A page loads only its own app's overlay.
    const overlays = Object.keys(files).filter((name) => /^overlay.*\.js$/.test(name));
    const backends = readdirSync('lib/backends').filter((id) =>
      existsSync(`lib/backends/${id}/meta.ts`),
    );
    expect(overlays.sort()).toEqual(backends.map((id) => `overlay-${id}.js`).sort());
    for (const name of overlays) {
      expect(gzipSync(Buffer.from(files[name], 'latin1')).length, name).toBeLessThanOrEqual(40_000);
    }
  },
);
