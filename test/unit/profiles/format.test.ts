import { readdirSync, readFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { expect, test } from 'vitest';
import { checkSource } from '@/lib/profiles/check';
import { profileSchema } from '@/lib/profiles/schema';
import { gatherMessages } from '@/modules/locales';
import { exampleFor } from '../../rig/example-profile.ts';
import { edited, released } from '../support/profiles.ts';

const english = gatherMessages('.', 'en');
const inEnglish = ({ key, args }) => english.get(key).replace(/\$(\d)/g, (_, at) => args[at - 1]);
const cookie = { from: 'cookie', key: 'a' };
const adviceOn = (source) => checkSource(source).mistakes?.map(inEnglish);

test('the published schema is that of the validator (`vitest -u` rewrites it)', async () => {
  const schema = `${JSON.stringify(toJsonSchema(profileSchema), null, 2)}\n`;
  await expect(schema).toMatchFileSnapshot('../../../public/profile.schema.json');
});

test.each([
  ...readdirSync('docs/examples').map((name) => `docs/examples/${name}`),
  'components/options/profiles/starter.json',
])('%s has no mistake', (path) => expect(adviceOn(readFileSync(path, 'utf8'))).toBeUndefined());

test('a profile of the first release loads', () => {
  expect(checkSource(released).profile).toMatchObject({
    name: '工单 agent',
    status: [{ method: 'GET' }],
    stop: [{ method: 'POST' }, { method: 'PUT' }],
  });
});

test('an origin may end in a slash, and a name is made one clean line', () => {
  const { profile } = checkSource(edited({ origin: 'http://localhost:3000/', name: 'My\napp\0' }));
  expect(profile).toMatchObject({ origin: 'http://localhost:3000', name: 'My app' });
});

test.each([
  [{ version: 3, future: true }, /^version is 3.*Update Unstick/],
  [{ version: '1' }, /^version must be the number 2/],
  [{ version: 2, list: { path: '/{{id}}', ids: '$' } }, /^list\.path .*can't have a placeholder/],
  [{ version: 2, list: { path: '//a.example', ids: '$' } }, /^list\.path must be a path/],
  [{ version: 2, appStop: { path: 'stop' } }, /^appStop\.path must be a path/],
  [{ version: 2, headers: { Cookie: { from: 'cookie', key: 'a' } } }, /^headers\.Cookie is not/],
  [{ version: 2, headers: { A: { from: 'disk', key: 'a' } } }, /^headers\.A\.from must be one/],
  [{ version: 2, headers: { A: 'Bearer secret' } }, /^headers\.A must say where/],
  [{ version: 2, headers: [cookie] }, /^headers must be an object/],
  [{ version: 2, list: [{ path: '/all', ids: '$' }] }, /^list must be an object/],
  [{ version: 2, headers: { A: cookie, a: cookie } }, /^headers\.a .*already in use/],
  [{ version: 2, headers: { A: { ...cookie, prefix: 'Bearer' } } }, /prefix .*the space/],
  [{ version: 2, headers: { A: { from: 'cookie', key: 'a', pick: 'x' } } }, /pick must be a path/],
  [{ 'states.running': undefined }, /^states\.running is missing/],
  [{ name: undefined }, /^name is missing/],
  [{ name: ' ' }, /^name must be text/],
  [{ script: 'alert(1)' }, /^script is not a field.*stopButton/],
  [{ origin: 'localhost:3000/chat' }, /^origin .*Write "http:\/\/localhost:3000"/],
  [{ origin: 'file:///etc' }, /^origin must be an origin/],
  [{ origin: 'https://*.example.com' }, /^origin must be an origin/],
  [{ sessionUrl: '/chat/{id}' }, /^sessionUrl .*\/chat\/\{\{id\}\}/],
  [{ sessionUrl: '//example.org/{{id}}' }, /^sessionUrl /],
  [{ status: {} }, /^status must be a list of 1 to 5/],
  [{ stop: [] }, /^stop must be a list of 1 to 5/],
  [{ 'stop.0': '/cancel' }, /^stop\[0\] must be an object/],
  [{ 'status.0.method': 'DELETE' }, /^status\[0\]\.method must be one of: GET, POST/],
  [{ 'status.0.body': {} }, /^status\[0\]\.body .*Set method to POST/],
  [{ 'status.0.once': true }, /^status\[0\]\.once .*Remove it/],
  [{ 'status.0.read.state': undefined }, /^status\[0\]\.read\.state is missing/],
  [{ 'status.0.read.state': 'status' }, /^status\[0\]\.read\.state is not a JSONPath/],
  [{ 'status.0.read.state': '$.{{id}}' }, /^status\[0\]\.read\.state .*in quotes/],
  [{ 'status.0.read.state': "$['{id}']" }, /^status\[0\]\.read\.state .*two braces/],
  [{ 'status.0.read.tol': '$.x' }, /^status\[0\]\.read\.tol is not a field.*tool/],
  [{ 'status.0.keep': { id: '$.x' } }, /^status\[0\]\.keep\.id .*already in use/],
  [{ 'status.0.keep': { 'a b': '$.x' } }, /^status\[0\]\.keep\.a b needs another name/],
  [{ 'status.1': { path: '/', read: { state: '$.x' } } }, /^status\[1\]\.read\.state .*second/],
  [{ 'status.0.path': '/runs/{{run}}' }, /^status\[0\]\.path uses \{\{run\}\}.*one of: \{\{id\}\}/],
  [{ 'stop.0.path': '/cancel/{id}' }, /^stop\[0\]\.path .*two braces/],
  [{ 'stop.0.body': { q: 'stop({{id}})' } }, /^stop\[0\]\.body\.q .*whole string/],
  [{ 'stop.0.body': { q: '{{ id }}' } }, /^stop\[0\]\.body\.q .*two braces/],
  [{ 'stop.0.waitS': 0.5 }, /^stop\[0\]\.waitS .*from 1 to 120/],
  [{ 'states.running': 'busy' }, /^states\.running must be a list/],
  [{ 'states.running': [{}] }, /^states\.running\[0\] must be/],
  [{ 'states.idle': ['busy'] }, /^states\.idle lists busy, and so does states\.running/],
  [{ states: { running: ['busy'] } }, /^states\.idle is missing/],
  [{ 'states.unlisted': 'idle' }, /^states\.unlisted needs a state path/],
])('%j is named by field, with a fix', (changes, advice) => {
  expect(adviceOn(edited(changes))).toEqual([expect.stringMatching(advice)]);
});

test.each([
  'https://example.org/',
  '//example.org',
  '/\\example.org',
  '/\t/example.org',
  '@a',
  '{{id}}',
])('the path %j, which could leave the origin, is refused', (path) => {
  expect(adviceOn(edited({ 'stop.0.path': path }))).toEqual([
    expect.stringMatching(/^stop\[0\]\.path must be a path on the profile's own origin/),
  ]);
});

test('several mistakes are all named at once', () => {
  expect(adviceOn(edited({ name: 7, 'stop.1.method': 'put' }))).toHaveLength(2);
});

test.each([
  ['', /not valid JSON/],
  [released.slice(0, 80), /not valid JSON/],
  ['[]', /not a profile/],
  ['null', /not a profile/],
])('the text %j is no profile', (source, advice) => {
  expect(adviceOn(source)).toEqual([expect.stringMatching(advice)]);
});

test('a file that says version 1 may use all of the format', () => {
  const source = JSON.stringify({
    ...JSON.parse(exampleFor('http://localhost:1')),
    version: 1,
    list: { path: '/all', ids: '$[*]' },
  });
  expect(checkSource(source).profile?.list).toBeDefined();
});
