import { expect, test } from 'vitest';
import { useBrowser } from '../../rig/suite.ts';
import { openUnknownApp } from '../../rig/unknown-app.ts';
import { boxOfButton, coversPartOf, elementsOver, hitAt, middleOf } from './support.ts';

const browser = useBrowser();

test('with no composer, the pill takes the foot of the window', async () => {
  const { tab } = await openUnknownApp(browser, 'form { display: none }');
  const box = await boxOfButton(tab, 'Force stop');
  expect(box.y).toBeGreaterThan(700);
  expect(await hitAt(tab, middleOf(box))).toBe('Force stop');
});

test.for([
  ['a menu with a low z-index', ''],
  ['an app in a layer of its own', 'main { position: fixed; inset: 0; z-index: 5000 }'],
  [
    'an app that is moved and clipped',
    'main { transform: scale(1); margin: 0 100px; overflow: hidden }',
  ],
  [
    'a raised transcript',
    'article { position: absolute; inset: 0 0 80px; z-index: 100 } form { margin-top: auto } ul { z-index: 200 }',
  ],
  ['a composer in a layer of its own', 'form { z-index: 10 }'],
])(
  "on a profile's page with %s, the overlay is over the transcript and under the menu",
  async ([, css]) => {
    const { tab } = await openUnknownApp(browser, css);
    const atStop = async () => hitAt(tab, middleOf(await boxOfButton(tab, 'Force stop')));
    await expect.poll(atStop).toBe('Force stop');
    expect(await tab.roomAbove('form')).toBeCloseTo(8, 0);
    await tab.openCard();
    await expect.poll(() => elementsOver(tab)).toEqual([]);

    await tab.page.type('textarea', '/');
    await expect.poll(() => coversPartOf(tab, 'ul')).toBe(false);
    await tab.page.keyboard.press('Backspace');
    await expect.poll(atStop).toBe('Force stop');
  },
);

test("Force stop can be pressed through an app's loading veil, as PentAGI draws it", async () => {
  const { tab } = await openUnknownApp(browser, 'main { position: relative }');
  await tab.page.$eval('main', (main) =>
    main.insertAdjacentHTML(
      'afterbegin',
      '<div style="position: absolute; inset: 0; z-index: 50"><svg></svg></div>',
    ),
  );
  await tab.press('Force stop');
  await tab.reaches('idle');
});
