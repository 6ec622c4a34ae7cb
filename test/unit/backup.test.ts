import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { typedOrigin } from '@/lib/model/origins';
import { readJsonFile } from '@/lib/platform/files';
import { fromBackup, toBackup } from '@/lib/storage/backup';
import { savedForms } from './support/encodings.ts';

// As the first release exports it. It must open in every later one.
const released = readFileSync(new URL('support/settings-v1.json', import.meta.url), 'utf8');
const { settings } = JSON.parse(released);
const load = async (bytes) => fromBackup(await readJsonFile(new Blob([bytes])));

test.each([
  ...savedForms(released),
  ['quotes around its version', released.replace('"version": 1', '"version": "1"')],
  ['a new export', JSON.stringify(toBackup(settings))],
])('a file in %s opens whole', async (_, bytes) => {
  expect(await load(bytes)).toEqual(settings);
});

const edited = (from, to) => released.replace(from, to);

test.each([
  ['', 'file_not_json'],
  [released.slice(0, 80), 'file_not_json'],
  [Buffer.from([0x7b, 0xe9, 0x7d]), 'file_not_text'],
  [' '.repeat(2e6), 'file_too_large'],
  ['[]', 'backup_foreign'],
  [edited('"version": 1', '"version": 2'), 'backup_version 2'],
  [edited('"slowS": 90', '"slowS": "90"'), 'advice_seconds settings.thresholds.slowS'],
  [edited('"slowS": 90', '"slowS": 0'), 'advice_seconds settings.thresholds.slowS'],
  [edited('"slowS": 90,', ''), 'advice_missing settings.thresholds.slowS'],
  [edited('"paused"', '"pasued"'), 'advice_unknown settings.sites.http://localhost:30141.pasued'],
  [edited('30141', '30141/app'), 'advice_origin'],
  [edited('"stuck": true', '"stuck": "yes"'), 'advice_flag settings.notify.stuck'],
])('bad file %# is refused with its reason', async (bytes, reason) => {
  await expect(load(bytes)).rejects.toThrow(reason);
});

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
