import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { run } from '../rig/archives.ts';

test('the samples in adding-a-backend.md compile', async () => {
  const folder = '.output/samples';
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const samples = [
    ...readFileSync('docs/adding-a-backend.md', 'utf8').matchAll(/```ts\n(.*?)```/gs),
  ];
  for (const [at, [, code]] of samples.entries()) writeFileSync(`${folder}/${at}.ts`, code);
  const files = [...samples.keys()].map((at) => `${at}.ts`);
  const config = { extends: '../../tsconfig.json', files };
  writeFileSync(`${folder}/tsconfig.json`, JSON.stringify(config));

  const { stdout } = await run('npx', ['tsc', '--noEmit', '-p', folder]).catch((failed) => failed);
  expect([samples.length, stdout]).toEqual([3, '']);
});
