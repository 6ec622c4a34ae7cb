import { expect, test } from 'vitest';
import { generalReport, reportOf } from '@/components/options/report';

const entry = {
  at: 0,
  origin: 'https://private.example',
  title: 'A private title',
  app: 'an app',
  appVersion: '1.2',
  state: 'idle',
  call: { tool: '<img>`x', args: 'secret\n```\n# not a heading' },
  timeline: [{ at: 1000, state: 'stuck', tool: 'bash' }],
  receipt: {
    request: { action: 'stop' },
    outcome: 'settled',
    steps: [
      { id: 'abort', tookMs: 500, failure: { cause: 'no-answer' } },
      { id: 'settle', tookMs: 20 },
    ],
  },
};
const report = (withArguments) => reportOf(entry, { unstickVersion: '0.1.0', withArguments });

test('a report has the app, the timeline and the steps, and nothing private', () => {
  expect(report(false)).toBe(`## stop: settled

- App: \`an app\`, version \`1.2\`
- Blocking call: \`\` <img>\`x \`\`
- Seen by Unstick 0.1.0 at 1970-01-01T00:00:00Z

### Timeline

- 1970-01-01T00:00:01Z stuck in \`bash\`

### Steps tried

1. \`abort\`: no-answer after 500 ms
2. \`settle\`: done after 20 ms
`);
});

test('arguments, when asked for, cannot break out of their block', () => {
  expect(report(true)).toContain('````text\nsecret\n```\n# not a heading\n````');
});

test('the log, when asked for, is one block of text, with or without an entry', () => {
  const log = [{ at: 0, text: 'poll: internal Error < a.js:1:2 ```', count: 2 }];
  const options = { unstickVersion: '0.1.0', log };
  const block =
    '````text\n1970-01-01T00:00:00Z poll: internal Error < a.js:1:2 ``` (2 times)\n````';
  expect(reportOf(entry, options)).toContain(block);
  expect(generalReport(options, 'A browser')).toContain(block);
  expect(generalReport({ ...options, log: [] }, 'A browser')).toContain('log\n\nEmpty.');
});
