import { readdirSync, readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { expect, test } from 'vitest';
import { metas } from '@/lib/backends/meta';
import { gatherMessages } from '@/modules/locales';

const sources = ['components', 'entrypoints', 'lib', 'modules'].flatMap((top) =>
  readdirSync(top, { recursive: true })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => `${top}/${path.replaceAll(sep, '/')}`),
);

test('every message is translated, with the same blanks to fill', () => {
  const blanksIn = (language) =>
    Object.fromEntries(
      [...gatherMessages('.', language)].map(([key, text]) => [
        key,
        [...new Set(text.match(/\$\d/g))].sort(),
      ]),
    );
  expect(blanksIn('zh_CN')).toEqual(blanksIn('en'));
});

test("no app is named in code outside its backend's folder", () => {
  const apps = [...metas.values()].filter(({ name }) => typeof name === 'string');
  const pattern = apps
    .flatMap(({ id, name }) => [id, name])
    .join('|')
    .replaceAll('-', '.?');
  const namesAnApp = (path) => new RegExp(pattern, 'i').test(readFileSync(path, 'utf8'));
  expect(apps.length).toBeGreaterThan(0);
  expect(
    sources.filter((path) => !/^lib\/backends\/[^/]+\//.test(path) && namesAnApp(path)),
  ).toEqual([]);
});

test('nothing is ever drawn as markup', () => {
  const drawsMarkup = (path) =>
    /innerHTML|outerHTML|insertAdjacentHTML/i.test(readFileSync(path, 'utf8'));
  expect(sources.filter(drawsMarkup)).toEqual([]);
});
