import { expect, test } from 'vitest';
import { SentPrompts } from '@/lib/backends/pi-web/background/sent-prompts';
import { stopWarningOf } from '@/lib/backends/pi-web/background/stop-warning';
import { minute } from '@/lib/model/time';

const image = { message: 'look', images: [{}] };
const queued = { streamingBehavior: 'steer' };
const before = String(Date.now() - minute);

function warningOf(prompt, run) {
  const sent = new SentPrompts({ localTime: (time) => time });
  if (prompt) sent.note('s', { type: 'prompt', ...prompt }, Promise.resolve());
  const warning = stopWarningOf('s', { kind: 'agent', isStreaming: true, ...run }, sent);
  return warning && (warning.isLoss ? 'loss' : 'warning');
}

test.each([
  ['a queued image', { ...image, ...queued }, { queue: ['look'] }, 'loss'],
  ['an image that the agent has taken up', { ...image, ...queued }, { queue: [] }, undefined],
  ['queued words', { message: 'go', ...queued }, { queue: ['go'] }, undefined],
  ['a prompt from elsewhere', undefined, { queue: ['go'] }, 'warning'],
  ['one that the companion has seen', undefined, { queue: ['go'], queuedImages: 0 }, undefined],
  ['an image that a hook holds up', image, { isStreaming: false, runId: before }, 'loss'],
  [
    'one in the transcript',
    image,
    { isStreaming: false, runId: `${Date.now() + minute}` },
    undefined,
  ],
  ['the image that the agent works on', image, { runId: before }, undefined],
])('what a stop is said to cost with %s', (_, prompt, run, expected) => {
  expect(warningOf(prompt, run)).toBe(expected);
});
