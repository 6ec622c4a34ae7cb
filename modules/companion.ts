import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Rolldown } from 'vite';
import { addViteConfig, defineWxtModule } from 'wxt/modules';

/** The one file that is installed. It isn't minified, since users read it before they agree to it. */
export async function bundleCompanion(root: string) {
  const { output } = (await build({
    root,
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    build: {
      ssr: 'companion/index.ts',
      target: 'node22',
      write: false,
      minify: false,
      rolldownOptions: {
        cwd: root,
        optimization: { inlineConst: false },
        output: { topLevelVar: false },
      },
    },
  })) as Rolldown.RolldownOutput;
  const preface = await readFile(join(root, 'companion/preface.txt'), 'utf8');
  return `${preface}\n${output[0].code}`.replaceAll('\r\n', '\n');
}

const moduleId = 'virtual:companion';

/** Gives that file's text as the default export of `virtual:companion`. */
export const companionPlugin = (root: string) => ({
  name: moduleId,
  resolveId: (id: string) => (id === moduleId ? `\0${moduleId}` : undefined),
  load: async (id: string) =>
    id === `\0${moduleId}`
      ? `export default ${JSON.stringify(await bundleCompanion(root))}`
      : undefined,
});

export default defineWxtModule((wxt) => {
  const { root, outBaseDir } = wxt.config;
  addViteConfig(wxt, () => ({ plugins: [companionPlugin(root)] }));
  wxt.hook('prepare:types', (_, entries) => {
    const text = `declare module '${moduleId}' {\n  const source: string;\n  export default source;\n}\n`;
    entries.push({ path: 'types/companion.d.ts', text, tsReference: true });
  });
  // For those who install it by hand.
  wxt.hook('build:done', async () =>
    writeFile(join(outBaseDir, 'unstick.ts'), await bundleCompanion(root)),
  );
});
