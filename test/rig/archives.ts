import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

const { name, version } = JSON.parse(readFileSync('package.json'));

/** Unpacks one of `npm run zip`'s archives outside the checkout, for the length of a test. */
export function unpack(kind) {
  const folder = mkdtempSync(join(tmpdir(), 'unstick-archive-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  execFileSync('unzip', ['-q', `.output/${name}-${version}-${kind}.zip`, '-d', folder]);
  return folder;
}
