import { expect, test } from 'vitest';
import { answers, says, shows, useChat } from '../../rig/setbacks.ts';

const { app, begin, run } = useChat('opencode-2');
const limit = { status: 429, message: 'You have hit your usage limit. Try again in 40 minutes.' };

test('with Carry on off the wait is one click, can be cancelled, and another model goes on at once', async () => {
  const { tab } = await begin({}, 'Work', run('ls'), limit);
  await shows(tab, 'failed', 'ended-early');
  await tab.press('Wait until');
  await shows(tab, 'waiting', 'limit');
  await says(tab, /Usage limit\s+resumes \d/);
  await tab.press('Cancel');
  await shows(tab, 'failed', 'ended-early');

  await tab.press('Another model');
  await (await tab.find('.continue select')).select('other (test)');
  app.model.script('Continue from');
  await tab.press('Continue with other');
  await answers(tab, 'Continue from');
  expect(app.model.models.filter((it) => it === 'other')).toHaveLength(1);
});
