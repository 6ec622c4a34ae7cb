import { readFileSync } from 'node:fs';

const documented = readFileSync(
  new URL('../../docs/examples/opencode.profile.json', import.meta.url),
  'utf8',
);

/** The text of the example in the docs, with only its origin changed. */
export const exampleFor = (origin) => documented.replace(JSON.parse(documented).origin, origin);
