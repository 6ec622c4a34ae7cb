import { describe, expect, onTestFinished, test } from 'vitest';
import { useApp, useBrowser } from './suite.ts';
import { until } from './until.ts';

// Loops and early ends, as a user meets them in any chat app. `test/rig/<app>/chat.ts` has the
// app's composer, its shell tool, and a call that hangs.

const chats = import.meta.glob('./*/chat.ts', { eager: true, import: 'default' });

export const passage =
  'I should check the config first. But the path may be wrong. Let me think about it again. ';

/** A session at rest in a tab, and a way to type a prompt whose model plays `turns`. */
export function useChat(name, options) {
  const chat = chats[`./${name}/chat.ts`];
  const [app, browser] = [useApp(name, options), useBrowser(chat.browserOptions)];
  async function begin(site, prompt, ...turns) {
    onTestFinished(() => browser.setSettings());
    const { tools, ...own } = site;
    await browser.setSettings({ sites: { [app.origin]: own }, tools: tools ?? {} });
    const id = await app.run('Hello');
    const tab = await chat.open(browser, app, id);
    await until('the answer is shown', () =>
      tab.page.evaluate(() => document.body.innerText.includes('Answered')),
    );
    await tab.reaches('idle');
    app.model.script(prompt, ...turns);
    // Open WebUI leaves a stopped reply out, so the prompt before it would be played again.
    for (const next of ['Are you back?', 'This call hung']) app.model.script(next);
    await chat.send(tab, prompt);
    await until('the model is asked', () => app.model.prompts.some((it) => it.includes(prompt)));
    return { id, tab };
  }
  const run = (command, more) => ({ calls: [chat.shell(command)], ...more });
  return { app, browser, chat, begin, run };
}

export const shows = (tab, state, reason) =>
  expect
    .poll(async () => [await tab.state(), await tab.reason()], { timeout: 45_000 })
    .toEqual([state, reason]);

export const says = (tab, words) => expect.poll(() => tab.text()).toMatch(words);

export const answers = (tab, prompt) =>
  until(`the page answers "${prompt}"`, () =>
    tab.page.evaluate((text) => document.body.innerText.includes(text), `Answered: ${prompt}`),
  );

/** The call that hangs is stuck after 3 s, whatever limit it declares. */
export const impatient = ({ hungCall: [tool] }) => ({ tools: { [tool]: { slowS: 2, stuckS: 3 } } });

const asked = (app, words) => app.model.prompts.filter((text) => text.includes(words));

export function testEarlyEnd({ app, chat, begin, run }) {
  test('an empty answer ends early, and Continue sends its edited prompt once', async () => {
    const { tab } = await begin({ autoStopS: 600, carryOn: true }, 'List the files', run('ls'), {
      text: '',
    });
    await shows(tab, 'failed', 'ended-early');
    await chat.type(tab, 'my draft');
    const field = await tab.find('.continue textarea');
    await field.evaluate((it) => it.select());
    await field.type('Please finish');
    await expect.poll(() => tab.text()).not.toContain('Continues by itself');
    await (await tab.button('Continue')).click({ count: 2 });
    await until('the page shows the answer', () =>
      tab.page.evaluate(() => /Answered: .*Please finish/s.test(document.body.innerText)),
    );
    await shows(tab, 'idle', undefined);
    expect([asked(app, 'Please finish').length, await chat.draft(tab)]).toEqual([1, 'my draft']);
  });
}

/** `lacks` names the scenes that can't occur in the app. */
export function describeSetbacks(title, name, { options, lacks = [] } = {}) {
  describe(title, () => {
    const scene = useChat(name, options);
    const { app, browser, chat, begin, run } = scene;
    const play = (key, words, body) => lacks.includes(key) || test(words, body);

    play(
      'text',
      'a model that thinks in circles is slow, with the passage and a count',
      async () => {
        const { tab } = await begin({}, 'Think', {
          dripMs: 60,
          repeats: passage,
          isReasoning: true,
        });
        await shows(tab, 'slow', 'repeating');
        await tab.openCard();
        expect(await tab.text()).toMatch(/\d+ rounds.*But the path may be wrong/s);
      },
    );

    play('cycle', 'a cycle of calls is slow, then stuck, and Continue says why', async () => {
      const cycle = ['ls', 'pwd'].map((command) => run(command, { thinkMs: 400 }));
      const { tab } = await begin({ stuckS: 6 }, 'Look around', { cycle });
      await shows(tab, 'slow', 'repeating');
      await shows(tab, 'stuck', 'repeating');
      expect(await tab.text()).toMatch(/\d+ rounds/);
      await tab.press('Force stop');
      await tab.press('Continue');
      await until('the model is told', () => asked(app, 'kept repeating').length === 1);
      expect(asked(app, 'kept repeating')[0]).toMatch(/: ls.*: pwd|: pwd.*: ls/);
    });

    play('healthy', 'the same command with changing results is healthy', async () => {
      const turns = Array(8).fill(run('date +%s%N', { thinkMs: 500 }));
      const { tab } = await begin({ stuckS: 30 }, 'Test', ...turns, { dripMs: 30, ms: 4000 });
      await tab.reaches('working');
      const states = await tab.recordStates();
      await tab.reaches('idle');
      expect(new Set(await states())).toEqual(new Set(['working', 'idle']));
    });

    play('same-line', 'a call that prints only the same line is slow', async () => {
      const server = run('while :; do echo "GET /health 200"; sleep 0.05; done');
      const { tab } = await begin({ slowS: 8, stuckS: 15 }, 'Serve', server);
      await shows(tab, 'slow', 'repeating');
      expect(await tab.text()).toContain('prints only the same line');
    });

    if (!lacks.includes('empty')) testEarlyEnd(scene);

    for (const [key, last, words] of [
      ['as-text', { text: '<tool_call>\n{"name": "bash"}\n</tool_call>' }, 'tool call as text'],
      ['cut-off', { text: 'The first half', finish: 'length' }, 'output limit'],
      ['refused', { status: 400, message: 'Your credit balance is too low' }, 'credit balance'],
    ]) {
      play(key, `an early end says "${words}", is listed, and can be dismissed`, async () => {
        const { id, tab } = await begin({}, 'Work', run('ls'), last);
        await shows(tab, 'failed', 'ended-early');
        expect(await tab.text()).toContain(words);
        const popup = await browser.openPage('popup');
        await expect.poll(() => popup.rows()).toContainEqual({ session: id, state: 'failed' });
        await popup.openRow(id);
        await popup.press('Dismiss', `[data-session="${id}"]`);
        await tab.page.bringToFront();
        await shows(tab, 'idle', undefined);
      });
    }

    play('restart', 'a run that a restart cut off has ended early', async () => {
      const { tab } = await begin({}, 'Work', run('ls'), { stall: true });
      await until('the model stalls', () => asked(app, 'Work').length === 2);
      await tab.reaches('working');
      await app.kill();
      await tab.reaches('offline');
      await app.start();
      await shows(tab, 'failed', 'ended-early');
      expect(await tab.text()).toContain('the server was restarted');
    });

    play('overnight', 'overnight, a hang is got past, and the popup says how', async () => {
      const site = { ...impatient(chat), autoStopS: 3, carryOn: true };
      const { id, tab } = await begin(site, 'Sync', { calls: [chat.hungCall] });
      const popup = await browser.openPage('popup');
      await expect
        .poll(() => popup.rows(), { timeout: 60_000 })
        .toContainEqual({ session: id, state: 'finished' });
      await popup.openRow(id);
      await says(
        popup,
        /A call hung, so Unstick (stopped the run and continued it|skipped the call)\./,
      );
      expect(await tab.state()).toBe('idle');
    });
  });
}
