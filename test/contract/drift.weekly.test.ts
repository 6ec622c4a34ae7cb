import { expect, onTestFinished, test } from 'vitest';
import { record } from './drift/record.ts';
import { replayChanged } from './drift/replay.ts';

// What the next release of an app may do. docs/testing.md says what a scene provides.
const scenes = import.meta.glob('./drift/scenes/*.ts', { eager: true, import: 'default' });
const halves = import.meta.glob('@/lib/backends/*/background/index.ts', { eager: true });
const backends = Object.entries(halves).map(([path, half]) => [path.split('/').at(-3), half]);

test.for(backends)(
  '%s: a field that is removed, renamed or added gives no false stuck or idle',
  { timeout: 900_000 },
  async ([folder, backend]) => {
    const arrange = scenes[`./drift/scenes/${folder}.ts`];
    expect(arrange, `test/contract/drift/scenes/${folder}.ts`).toBeDefined();
    const scene = await arrange((app) => {
      onTestFinished(() => app.close());
      return app;
    });
    const { wrong, needed } = await replayChanged(await record(backend, scene), scene.except);
    expect(wrong).toEqual([]);
    if (scene.needs) expect(needed).toEqual(scene.needs);
  },
);
