const localImport = /^import [^;]* from '\.\/([\w.-]+)';\n/gm;
const nodeImport = /^import (?:type )?(\w+ from 'node:.*';)\n/gm;
const leadingComment = /^(?:\/\/.*\n)+\n/;

/**
 * Joins the files of `companion/`, by name, into the one that is installed. Comments and types stay,
 * since users read it before they agree to it. So its files share one scope, and import each of
 * Node's modules under one name.
 */
export function joinCompanion(files: Record<string, string>) {
  const imports = new Set<string>();
  const bodies = new Map<string, string>();

  function add(name: string, text = files[name] ?? '') {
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

  const main = files['index.ts'] ?? '';
  add('index.ts', main.replace(leadingComment, ''));
  const head = `${main.match(leadingComment)?.[0]}${[...imports].sort().join('\n')}\n`;
  return [head, ...bodies.values()].join('\n');
}
