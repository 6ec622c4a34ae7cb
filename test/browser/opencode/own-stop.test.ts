import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { appears, goes, menuItem, send, stopButton, type } from '../../rig/opencode/page.ts';
import { calling, hungTool, outcomes } from '../../rig/opencode/scenes.ts';
import { useLossyProxy, useOpenCode } from '../../rig/opencode/suite.ts';

const { app, browser, setLimits } = useOpenCode();
const proxy = useLossyProxy(app);

test('Enter that sends a prompt, and Escape that closes a menu, are no Stop', async () => {
  await setLimits({ autoStopS: 1 }, proxy);
  const id = await app.run('Hello');
  const tab = await browser.open(app.url(id, proxy.origin));
  await tab.reaches('idle');
  const states = await tab.recordStates();
  // It prints on for 8 s after the menus, which is well past a Stop's grace.
  const command =
    'until rm menus-closed; do sleep 0.5; done; for n in $(seq 8); do echo $n; sleep 1; done';
  app.model.script('Count', { calls: [['bash', { command }]] });
  await send(tab, 'Count');
  await tab.reaches('working');

  for (const trigger of ['/', '@']) {
    await type(tab, trigger);
    await appears(tab, menuItem);
    await tab.page.keyboard.press('Escape');
    await goes(tab, menuItem);
    await tab.page.keyboard.press('Backspace');
  }
  await writeFile(join(app.project, 'menus-closed'), '');
  await expect.poll(() => app.texts(id)).toContain('Answered: Count');
  await tab.reaches('idle');
  expect(await states()).toEqual(['idle', 'working', 'idle']);
  expect([proxy.aborts(), await outcomes(app, id)]).toEqual([[], ['completed']]);
});

const pressing = (key, modifier?) => async (tab) => {
  const { keyboard } = tab.page;
  await type(tab, '');
  if (modifier) await keyboard.down(modifier);
  await keyboard.press(key);
  if (modifier) await keyboard.up(modifier);
};

async function openHung(title) {
  const { id } = await calling(app, title, hungTool);
  const tab = await browser.open(app.url(id, proxy.origin));
  await tab.reaches('working');
  await appears(tab, stopButton);
  return { id, tab, states: await tab.recordStates() };
}

test.for([
  ['the button', (tab) => tab.click(stopButton)],
  ['Escape', pressing('Escape')],
  ['Ctrl+G', pressing('g', 'Control')],
  ['Enter in an empty composer', pressing('Enter')],
])(
  'a Stop by %s is stuck if it is lost, and ends with no more said if not',
  async ([name, stop]) => {
    const { id, tab, states } = await openHung(name);
    proxy.loseNextAbort();
    await stop(tab);
    await tab.reaches('stuck');
    await expect.poll(() => tab.text()).toContain('Stop was pressed');
    expect(await app.status(id)).toBe('busy');

    // An Escape would only close it.
    await tab.press('Close the card');
    await stop(tab);
    await tab.reaches('idle');
    expect(await states()).toEqual(['working', 'stuck', 'idle']);
  },
);

test('a Stop that works is not held against the prompt that follows at once', async () => {
  const { id, tab, states } = await openHung('First');
  app.model.script('Second', { calls: [['bash', { command: 'sleep 4' }]] });
  await type(tab, 'Second');
  await tab.page.keyboard.press('Escape');
  await expect.poll(() => app.status(id)).toBe('idle');
  await tab.page.keyboard.press('Enter');
  await expect.poll(() => app.texts(id)).toContain('Answered: Second');
  await tab.reaches('idle');
  expect(new Set(await states())).toEqual(new Set(['working', 'idle']));
});
