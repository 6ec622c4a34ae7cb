import { expect, test } from 'vitest';
import { checkTimes } from '@/components/options/times';

const overall = { slowS: 120, stuckS: 300 };

function check(...args) {
  const { accepted, refused } = checkTimes(...args);
  return [accepted, Object.entries(refused).map(([name, { key }]) => `${name} ${key}`)];
}

test.each(['', '0', '-5', '1.5', '1e3', '5 min', '86401'])('"%s" is refused', (text) => {
  expect(check({ stuckS: text, slowS: '5' }, overall)).toEqual([
    { slowS: 5 },
    ['stuckS options_not_seconds'],
  ]);
});

test('spaces and full-width digits are read', () => {
  expect(check({ stuckS: ' ６００ ' }, overall)).toEqual([{ stuckS: 600 }, []]);
});

test.each([
  ['Slow above Stuck', { slowS: '301' }, overall, undefined, 'slowS'],
  ['Stuck below Slow', { stuckS: '119' }, overall, undefined, 'stuckS'],
  ['Slow above an inherited Stuck', { slowS: '301' }, {}, overall, 'slowS'],
  [
    'emptying a Stuck that Slow needs',
    { stuckS: '' },
    { slowS: 600, stuckS: 900 },
    overall,
    'stuckS',
  ],
])('%s is refused', (_, typed, saved, inherited, name) => {
  expect(check(typed, saved, inherited)).toEqual([{}, [`${name} options_slow_too_long`]]);
});

test.each([
  ['Slow equal to Stuck', { slowS: '300' }, overall, undefined, { slowS: 300 }],
  ['both at once', { slowS: '5', stuckS: '9' }, overall, undefined, { slowS: 5, stuckS: 9 }],
  ['Stuck below an inherited Slow', { stuckS: '60' }, {}, overall, { stuckS: 60 }],
  ['emptying a field that inherits', { slowS: '' }, { slowS: 5 }, overall, { slowS: undefined }],
  [
    'an auto-stop time beside imported figures that are out of order',
    { autoStopS: '60' },
    { slowS: 900, stuckS: 60 },
    undefined,
    { autoStopS: 60 },
  ],
])('%s is accepted', (_, typed, saved, inherited, accepted) => {
  expect(check(typed, saved, inherited)).toStrictEqual([accepted, []]);
});
