import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addViteConfig, defineWxtModule } from 'wxt/modules';

const localImport = /^import [^;]* from '\.\/([\w.-]+)';\n/gm;
const nodeImport = /^import (?:type )?(\w+ from 'node:.*';)\n/gm;
const leadingComment = /^(?:\/\/.*\n)+\n/;

/**
 * Joins the files of `companion/` into the one that is installed. Comments and types stay,
 * since users read it before they agree to it. So its files share one scope, and import each of
 * Node's modules under one name.
 */
export function joinCompanion(root: string) {
  const read = (name: string) => readFileSync(join(root, 'companion', name), 'utf8');
  const imports = new Set<string>();
  const bodies = new Map<string, string>();

  function add(name: string, text = read(name)) {
    if (bodies.has(name)) return;
    for (const [, dependency = ''] of text.matchAll(localImport)) add(dependency);
    for (const [, line] of text.matchAll(nodeImport)) imports.add(`import ${line}`);
    const body = text
      .replace(localImport, '')
      .replace(nodeImport, '')
      .replace(/^export (?!default)/gm, '')
      .replace(/\n{3,}/g, '\n\n');
    bodies.set(name, `// ${` ${name}`.padStart(97, '-')}\n\n${body.trim()}\n`);
  }

  const main = read('index.ts');
  add('index.ts', main.replace(leadingComment, ''));
  const head = `${main.match(leadingComment)?.[0]}${[...imports].sort().join('\n')}\n`;
  return [head, ...bodies.values()].join('\n');
}

const moduleId = 'virtual:companion';

/** Gives the joined file as the default export of `virtual:companion`. */
export const companionPlugin = (root: string) => ({
  name: moduleId,
  resolveId: (id: string) => (id === moduleId ? `\0${moduleId}` : undefined),
  load: (id: string) =>
    id === `\0${moduleId}` ? `export default ${JSON.stringify(joinCompanion(root))}` : undefined,
});

export default defineWxtModule((wxt) => {
  const { root, outBaseDir } = wxt.config;
  addViteConfig(wxt, () => ({ plugins: [companionPlugin(root)] }));
  wxt.hook('prepare:types', (_, entries) => {
    const text = `declare module '${moduleId}' {\n  const source: string;\n  export default source;\n}\n`;
    entries.push({ path: 'types/companion.d.ts', text, tsReference: true });
  });
  // For those who install it by hand.
  wxt.hook('build:done', () => writeFileSync(join(outBaseDir, 'unstick.ts'), joinCompanion(root)));
});
