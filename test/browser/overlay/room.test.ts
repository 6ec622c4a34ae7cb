import { describe, expect, onTestFinished, test } from 'vitest';
import { findCovered, findTranscript, showsLastWords } from '../../rig/covered.ts';
import openWebUi from '../../rig/open-webui/chat.ts';
import openCode from '../../rig/opencode/chat.ts';
import * as openCodeScenes from '../../rig/opencode/scenes.ts';
import openCode2 from '../../rig/opencode-2/chat.ts';
import * as openCode2Scenes from '../../rig/opencode-2/scenes.ts';
import openHands from '../../rig/openhands/chat.ts';
import { scanning, waitOn } from '../../rig/pentagi/scenes.ts';
import { says, usePentagi } from '../../rig/pentagi/suite.ts';
import { visit } from '../../rig/pentagi/visit.ts';
import piWeb from '../../rig/pi-web/chat.ts';
import { useApp, useBrowser } from '../../rig/suite.ts';
import { openUnknownApp } from '../../rig/unknown-app.ts';
import { until } from '../../rig/until.ts';

const longText = 'A line of the answer, which is long enough to fill a narrow window.\n\n'.repeat(
  30,
);

/** Gives a way to check a tab in each state that it comes to, at both widths. */
async function inspect(tab, { scrollsUnder = false } = {}) {
  const { page } = tab;
  const errors = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  const transcript = () => page.evaluateHandle(findTranscript);
  const endIsShown = async () => (await transcript()).evaluate(showsLastWords);

  async function scroll(deltaY, hasArrived) {
    const { width, height } = page.viewport();
    await page.mouse.move(width / 2, height / 4);
    await until(`the transcript has scrolled by ${deltaY}`, async () => {
      if (await (await transcript()).evaluate(hasArrived)) return true;
      await page.mouse.wheel({ deltaY });
    });
  }
  const toEnd = () => scroll(5000, (it) => it.scrollHeight - it.clientHeight - it.scrollTop < 2);
  // That is when an app shows its "Scroll to latest".
  const toStart = () => scroll(-5000, (it) => it.scrollTop < 2);

  async function nothingIsCovered(where) {
    await tab.transitionsEnd();
    const message = `${where}, at ${page.viewport().width} px`;
    await expect.poll(() => page.evaluate(findCovered), { message }).toEqual([]);
  }
  async function checkEnd(state) {
    await expect.poll(endIsShown, { message: `${state}: the last message` }).toBe(true);
    await nothingIsCovered(`${state}, at the end`);
  }

  async function checkStart(state) {
    await toStart();
    if (!scrollsUnder) await nothingIsCovered(`${state}, scrolled up`);
  }

  async function check(state) {
    await page.bringToFront();
    await tab.reaches(state);
    await tab.find('.pill');
    // Nothing has scrolled it since the last state, whose room was of another height.
    await checkEnd(state);
    await checkStart(state);
    await page.setViewport({ width: page.viewport().width === 360 ? 1180 : 360, height: 760 });
    await checkStart(state);
    await toEnd();
    await checkEnd(state);
    expect(errors).toEqual([]);
  }

  await toEnd();
  return Object.assign(check, { toEnd });
}

/** From a healthy run to a stuck one, with its card and a countdown, and on to its receipt. */
async function goThroughAHang(browser, tab, check, origin, tool = 'none') {
  onTestFinished(() => browser.setSettings());
  const setLimits = (limits, more) =>
    browser.setSettings({ tools: { [tool]: limits }, sites: { [origin]: { ...limits, ...more } } });
  await check('working');
  await setLimits({ slowS: 1, stuckS: 3600 });
  await check('slow');
  await setLimits({ slowS: 1, stuckS: 2 }, { autoStopS: 3600 });
  await check('stuck');
  await tab.press('Keep waiting');
  await check('waiting');
  await tab.press('Force stop');
  await check('idle');
}

async function makeUpFor({ page }, { selector, roomPx }) {
  await page.waitForSelector(selector);
  await (await page.evaluateHandle(findTranscript)).evaluate(
    (it, px) => it.scrollBy(0, px),
    roomPx,
  );
}

const askBeforeEachCall = (app, id) =>
  app.api(`/conversations/${id}/confirmation_policy`, { policy: { kind: 'AlwaysConfirm' } });

describe.for([
  ['pi-web', piWeb, ['asks_first', {}]],
  ['opencode', openCode, openCodeScenes.needsPermission],
  ['opencode-2', openCode2, openCode2Scenes.needsPermission],
  ['openhands', openHands, openHands.shell('rm -r build'), askBeforeEachCall],
  ['open-webui', openWebUi, openWebUi.question],
])('%s', ([name, chat, question, makeItAsk]) => {
  const [app, browser] = [useApp(name), useBrowser(chat.browserOptions)];

  test('the overlay lies on nothing, in any state', { timeout: 240_000 }, async () => {
    const id = await app.run('Sync', { text: longText, calls: [chat.hungCall] });
    const tab = await chat.open(browser, app, id);
    await tab.page.waitForFunction(() => document.body.innerText.includes('narrow window'));
    const check = await inspect(tab);
    await goThroughAHang(browser, tab, check, app.origin, chat.hungCall[0]);

    await browser.setSettings();
    await tab.page.bringToFront();
    async function submit(prompt, lastWords) {
      // In a narrow window, Enter may only begin a new line.
      await tab.page.setViewport({ width: 1180, height: 760 });
      await until('the composer, which may be drawn anew, has the prompt', async () => {
        await chat.type(tab, prompt);
        await tab.transitionsEnd();
        return (await chat.draft(tab)).includes(prompt);
      });
      await tab.page.keyboard.press('Enter');
      // The long text repeats itself, which may be flagged.
      await expect.poll(() => tab.state()).toMatch(/working|slow/);
      await tab.page.waitForFunction((it) => document.body.textContent.includes(it), {}, lastWords);
      await check.toEnd();
    }
    /** Open WebUI and OpenHands don't always follow their own text, so the last turn waits for a scroll to the end. */
    function send(prompt, ...turns) {
      const last = turns.pop();
      const after = submit(prompt, turns.at(-1)?.text.split('\n').at(-1) ?? prompt);
      app.model.script(prompt, ...turns, { ...last, after });
      return after;
    }
    await send(
      'Go on',
      { text: `${longText}So far, so good.`, calls: [chat.shell('true')] },
      { status: 400, message: 'No credit' },
    );
    if (chat.errorBanner) await makeUpFor(tab, chat.errorBanner);
    await check('failed');

    await makeItAsk?.(app, id);
    await send('Ask me', { calls: [question] });
    if (chat.questionPanel) await makeUpFor(tab, chat.questionPanel);
    await check('needs-you');
  });
});

describe.for([
  ['opencode', openCode, openCodeScenes.needsPermission],
  ['opencode-2', openCode2, openCode2Scenes.needsPermission],
])('%s', ([name, chat, question]) => {
  const [app, browser] = [useApp(name), useBrowser()];

  test('no frame shows the pill on a permission panel that is being drawn', async () => {
    const tab = await chat.open(browser, app, await app.run('Hello'));
    await tab.reaches('idle');
    app.model.script('Deploy', { thinkMs: 3000, calls: [question] });
    await chat.send(tab, 'Deploy');
    await tab.find('.pill');
    const gaps = await tab.page.evaluateHandle((selector) => {
      const seen = [];
      const { shadowRoot } = document.querySelector('unstick-overlay');
      // Resize observers run last before a frame is painted, in the order of their making.
      const sizes = new ResizeObserver(([{ target }]) => {
        const { bottom } = shadowRoot.querySelector('.pill').getBoundingClientRect();
        seen.push(target.getBoundingClientRect().top - bottom);
      });
      new MutationObserver(() => {
        for (const panel of document.querySelectorAll(selector)) sizes.observe(panel);
      }).observe(document.body, { subtree: true, childList: true });
      return seen;
    }, chat.requestDock);
    await tab.reaches('needs-you');
    await expect.poll(() => gaps.jsonValue()).not.toEqual([]);
    expect(Math.min(...(await gaps.jsonValue()))).toBeGreaterThanOrEqual(0);
  });
});

describe('pentagi', () => {
  const [start, browser] = [usePentagi(), useBrowser()];

  test('the overlay lies on nothing, in any state', async () => {
    const pentagi = await start();
    const flow = scanning(pentagi.world, 'Flow');
    for (let line = 0; line < 20; line++)
      flow.log('thoughts', `Port ${line} is closed`, { ago: 15 });
    const tab = await visit(browser, pentagi, `/flows/${flow.id}`);
    await tab.page.waitForSelector('.messages p');
    const check = await inspect(tab);
    await waitOn(flow, { timeout: 900 }).stop();
    await says(tab, 'Only the wait was cancelled');
    const isCutOff = (it) => it.scrollWidth > it.clientWidth;
    expect(await (await tab.find('.toggle span.one-line')).evaluate(isCutOff)).toBe(false);
    await goThroughAHang(browser, tab, check, pentagi.origin, 'terminal');
    flow.startTask('Map the next host').ask('May I scan the database host too?');
    await check('needs-you');
  });
});

describe("a profile's page", () => {
  const browser = useBrowser();

  test.for([
    ['a composer that is guessed', ''],
    ['a composer that it names', '', { composer: 'textarea' }],
    [
      'a composer that is fixed over the transcript',
      'form { position: fixed; inset: auto 0 0 } article { padding-bottom: 80px }',
    ],
    ['no composer', 'textarea { display: none } button { margin-left: auto }'],
    [
      'no composer, a fixed Stop and a window that scrolls',
      'main { height: auto } textarea { display: none } button { position: fixed; right: 24px; bottom: 16px } article { padding-bottom: 40px }',
      {},
      // Its text passes under whatever is fixed to the window, its own Stop too.
      { scrollsUnder: true },
    ],
  ])('with %s, the overlay lies on nothing, in any state', async ([, css, profile, how]) => {
    const { app, tab } = await openUnknownApp(browser, css, profile);
    const check = await inspect(tab, how);
    await goThroughAHang(browser, tab, check, app.origin);
    await app.close();
    await check('offline');
  });

  test('a smooth scroll to the end gets there, though the room grows on its way', async () => {
    const { tab } = await openUnknownApp(browser);
    await tab.reaches('working');
    const transcript = await tab.page.evaluateHandle(findTranscript);
    const height = await transcript.evaluate(
      (it, dock) => {
        it.scrollTo({ top: it.scrollHeight, behavior: 'smooth' });
        dock.style.paddingTop = '200px';
        return it.clientHeight;
      },
      await tab.find('.dock'),
    );
    await expect
      .poll(() => transcript.evaluate((it) => it.clientHeight))
      .toBeLessThan(height - 199);
    await expect.poll(() => transcript.evaluate(showsLastWords)).toBe(true);
  });
});
