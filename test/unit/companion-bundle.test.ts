import { cp, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundleCompanion } from '@/modules/companion';

test('a checkout with CRLF gives the same companion, readable and whole', async () => {
  const root = await mkdtemp(join(tmpdir(), 'unstick-crlf-'));
  onTestFinished(() => rm(root, { recursive: true }));
  const folder = join(root, 'companion');
  await cp('companion', folder, { recursive: true });
  await cp('package.json', join(root, 'package.json'));
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isFile())
      await writeFile(file, (await readFile(file, 'utf8')).replace(/\r?\n/g, '\r\n'));
  }

  const source = await bundleCompanion(process.cwd());
  expect(await bundleCompanion(root)).toBe(source);
  expect(source).toMatch(/^\/\/ Unstick's companion.*function isKnownShape\(/s);
  expect(source).not.toMatch(/from "(?!node:)/);
});
