import { describe } from 'vitest';
import { needsPython } from '../rig/python.ts';
import { backends, testRules } from './backend-rules.ts';

describe.each([...backends.keys()].filter(needsPython))('%s', testRules);
