import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from '../replay/load.js';

const kinds = {
  prose: /\.(md|mdx|txt)$/,
  code: /\.(js|ts|css|py|sh)$/,
  data: /\.(json|ya?ml|csv|svg)$/,
};
const bytesEach = 10e6;
/** About the longest answer that a model writes. */
const longestFile = 200_000;

/** Files of one kind, in an order that no package is first in. */
function* filesOf(paths, pattern, digest) {
  const ordered = paths.filter((path) => pattern.test(path)).map((path) => [digest(path), path]);
  for (const [, path] of ordered.sort()) yield path;
}

/** Streams the installed packages' files through the detector, each as one unfenced answer. */
export async function loopCorpus(row) {
  const { TextLoop } = await load('lib/model/loops/text-loop.ts');
  const { digest } = await load('lib/model/digest.ts');
  const paths = ['node_modules', 'test/apps/node_modules']
    .flatMap((root) => readdirSync(root, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('.cache'))
    .map(({ parentPath, name }) => join(parentPath, name));

  for (const [kind, pattern] of Object.entries(kinds)) {
    const [flagged, seen] = [[], new Set()];
    let [bytes, ms] = [0, 0];
    for (const path of filesOf(paths, pattern, digest)) {
      const text = readFileSync(path, 'utf8').slice(0, longestFile);
      if (seen.has(digest(text))) continue;
      seen.add(digest(text));
      const [detector, startedAt] = [new TextLoop(), performance.now()];
      for (let at = 0; at < text.length && !detector.loop; at += 16)
        detector.add(text.slice(at, at + 16));
      ms += performance.now() - startedAt;
      if (detector.loop) flagged.push(`${path}: ${JSON.stringify(detector.loop)}`);
      bytes += Buffer.byteLength(text);
      if (bytes >= bytesEach) break;
    }
    for (const line of flagged) console.log(line);
    const what = `False loops in ${(bytes / 1e6).toFixed(1)} MB of ${kind}`;
    const speed = `${(bytes / 1e3 / ms).toFixed(1)} MB a second`;
    row(what, `${flagged.length} of ${seen.size} files`, speed, 'none', flagged.length === 0);
  }
}
