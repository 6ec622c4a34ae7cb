import { describe, expect, test } from 'vitest';
import { needsPython } from '../rig/python.ts';
import { backends, entryOf, testRules } from './backend-rules.ts';

const names = [...backends.keys()];

test('every backend has an entry in test/contract/backends', () => {
  expect(backends.size).toBeGreaterThan(0);
  expect(names.filter((folder) => !entryOf(folder))).toEqual([]);
});

describe.each(names.filter((name) => entryOf(name) && !needsPython(name)))('%s', testRules);
