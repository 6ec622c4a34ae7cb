import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { typedOrigin } from '@/lib/model/origins';
import { parseJsonText } from '@/lib/platform/files';
import { fromBackup, toBackup } from '@/lib/storage/backup';

// As the first release exports it. It must open in every later one.
const released = readFileSync(new URL('support/settings-v1.json', import.meta.url), 'utf8');
const { settings } = JSON.parse(released);
const load = (text) => fromBackup(parseJsonText(text));

test.each([
  ['the first release', released],
  ['an editor that quotes its version', released.replace('"version": 1', '"version": "1"')],
  ['a new export', JSON.stringify(toBackup(settings))],
])('a file from %s opens whole', (_, text) => {
  expect(load(text)).toEqual(settings);
});

const edited = (from, to) => released.replace(from, to);

test.each([
  ['', 'file_not_json'],
  [released.slice(0, 80), 'file_not_json'],
  ['[]', 'backup_foreign'],
  [edited('"version": 1', '"version": 2'), 'backup_version 2'],
  [edited('"slowS": 90', '"slowS": "90"'), 'advice_seconds settings.thresholds.slowS'],
  [edited('"slowS": 90', '"slowS": 0'), 'advice_seconds settings.thresholds.slowS'],
  [edited('"slowS": 90,', ''), 'advice_missing settings.thresholds.slowS'],
  [edited('"paused"', '"pasued"'), 'advice_unknown settings.sites.http://localhost:30141.pasued'],
  [edited('30141', '30141/app'), 'advice_origin'],
  [edited('["pi-web"]', '[5]'), 'advice_names'],
  [edited('["pi-web"]', '{}'), 'advice_names'],
  [edited('["pi-web"]', '["piweb"]'), /advice_backend \S+without\.0 .*pi-web/],
  [edited('"tools": {', '"tools": {"my tool": {},'), 'advice_tool settings.tools.my tool'],
  [edited('"stuck": true', '"stuck": "yes"'), 'advice_flag settings.notify.stuck'],
])('bad file %# is refused with its reason', (text, reason) => {
  expect(() => load(text)).toThrow(reason);
});

test('budgets, overall and for a site, come back from an export', () => {
  const budget = { costUsd: 5.5, tokens: 2e6, minutes: 0.5, subagents: 3 };
  const own = { ...settings, budget, sites: { 'http://localhost:1': { budget: { costUsd: 1 } } } };
  expect(load(JSON.stringify(toBackup(own)))).toEqual(own);
});

test.each([
  ['"costUsd": "$5"', 'advice_amount settings.budget.costUsd'],
  ['"minutes": 0', 'advice_amount settings.budget.minutes'],
  ['"tokens": 1.5', 'advice_count settings.budget.tokens'],
  ['"subagents": -1', 'advice_count settings.budget.subagents'],
  ['"cost": 5', 'advice_unknown settings.budget.cost'],
])('a budget with %s is refused', (figure, reason) => {
  expect(() => load(edited('"tools": {', `"budget": {${figure}}, "tools": {`))).toThrow(reason);
});

test('a backend may be written as the options show it, and a tool with spaces round it', () => {
  const text = edited('["pi-web"]', '["OpenCode", " PI-WEB ", "opencode-2", "Open WebUI"]');
  const { sites, tools } = load(text.replace('"tools": {', '"tools": {" grep ": {"stuckS": 9},'));
  expect(sites['http://localhost:30141'].without).toEqual([
    'opencode',
    'pi-web',
    'opencode',
    'open-webui',
  ]);
  expect(tools.grep).toEqual({ stuckS: 9 });
});

test('an export whose Slow exceeds its Stuck opens whole', () => {
  expect(load(edited('"slowS": 90', '"slowS": 900')).thresholds).toEqual({
    slowS: 900,
    stuckS: 600,
  });
});

/** The path to every object in `value`. */
const objectsIn = (value, path) =>
  typeof value === 'object' && !Array.isArray(value)
    ? [path, ...Object.entries(value).flatMap(([key, it]) => objectsIn(it, [...path, key]))]
    : [];

test.each(objectsIn(settings, ['settings']).map((path) => [path.join('.'), path]))(
  'nothing but an object is taken for %s',
  (name, path) => {
    for (const wrong of [[], [{ stuckS: 5 }], null, 'text', 5]) {
      const file = JSON.parse(released);
      path.slice(0, -1).reduce((parent, key) => parent[key], file)[path.at(-1)] = wrong;
      expect(() => fromBackup(file)).toThrow(`advice_object ${name} `);
    }
  },
);

test.each([
  ['192.168.1.20:30141', 'http://192.168.1.20:30141'],
  ['HTTPS://Example.com/flows/3?x', 'https://example.com'],
  ['*.example.com', undefined],
  ['two words', undefined],
  ['file:///etc', undefined],
  ['', undefined],
])('the typed address "%s" is %s', (entry, origin) => {
  expect(typedOrigin(entry)).toBe(origin);
});
