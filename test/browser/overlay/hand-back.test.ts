import { expect, onTestFinished, test } from 'vitest';
import * as openCodePage from '../../rig/opencode/page.ts';
import { bash, draft, type } from '../../rig/pi-web/page.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';
import { startProxy } from '../../rig/proxy.ts';
import { useApp } from '../../rig/suite.ts';

const { pi, browser, open, watch } = usePiWeb({ companion: true });
const openCode = useApp('opencode');

/** Reads what the worker still keeps, from a page that stays in the background. */
async function watchKept() {
  const { page } = await browser.openPage('options');
  return () =>
    page.evaluate(async () =>
      Object.values((await chrome.storage.local.get('handedBack')).handedBack ?? {}).flat(),
    );
}

async function withQueue(title, ...prompts) {
  const { id, tab } = await watch(title, bash('sleep 3600'));
  for (const message of prompts) await pi.command(id, { type: 'follow_up', message });
  return { id, tab };
}

/** As if a stop had left them. A new origin has a new watcher, which reads what is stored. */
async function originWithKept(app, id, prompts) {
  const proxy = await startProxy(app.origin);
  onTestFinished(() => proxy.close());
  const handedBack = { [`${proxy.origin}  ${id}`]: prompts };
  await browser.inExtension((items) => chrome.storage.local.set(items), { handedBack });
  return proxy.origin;
}

test('prompts go after the draft, in one of two tabs, and only then are forgotten', async () => {
  const kept = await watchKept();
  const { id, tab: other } = await withQueue('two tabs', 'first', 'second\n  indented');
  const tab = await open(id);
  await tab.reaches('working');
  await type(tab, 'my draft');
  await tab.press('Force stop');
  await expect.poll(() => draft(tab)).toBe('my draft\n\nfirst\n\nsecond\n  indented');
  await expect.poll(kept).toEqual([]);

  await other.page.bringToFront();
  await other.reaches('idle');
  await type(other, 'untouched');
  expect(await draft(other)).toBe('untouched');
});

test('prompts wait for a pause in the typing, and leave the cursor where it was', async () => {
  const kept = await watchKept();
  const { tab } = await withQueue('typing', 'queued');
  await type(tab, 'a');
  await tab.press('Force stop');
  // The stop ends, and the prompts fall due, between two keys.
  let typed = 'a';
  for (let keysLeft = 10; keysLeft > 0; keysLeft -= (await tab.state()) === 'idle' ? 1 : 0) {
    await tab.page.keyboard.type('b', { delay: 50 });
    typed += 'b';
  }
  expect(await draft(tab)).toBe(typed);
  await expect.poll(() => draft(tab)).toBe(`${typed}\n\nqueued`);
  await tab.page.keyboard.type('c');
  expect(await draft(tab)).toBe(`${typed}c\n\nqueued`);
  await expect.poll(kept).toEqual([]);
});

test('prompts that the composer refuses are shown as text, and kept until Dismiss', async () => {
  const kept = await watchKept();
  const { tab } = await withQueue('refused', 'do not lose me');
  await tab.page.$eval('.chat-input-textarea', (field) =>
    field.addEventListener('input', () => {
      field.value = '';
    }),
  );
  await tab.press('Force stop');
  await expect.poll(() => tab.text()).toMatch(/were not run.*do not lose me/s);
  expect(await kept()).toEqual(['do not lose me']);

  await tab.press('Dismiss', '.prompts');
  await expect.poll(kept).toEqual([]);
  await expect.poll(() => tab.text()).not.toContain('do not lose me');
});

test('prompts wait as text for a composer, and are not added to a draft that has them', async () => {
  const kept = await watchKept();
  const { tab } = await withQueue('no composer', 'once only');
  await type(tab, 'once only');
  const setReadOnly = (readOnly) =>
    tab.page.$eval(
      '.chat-input-textarea',
      (field, to) => field.toggleAttribute('readonly', to),
      readOnly,
    );
  await setReadOnly(true);
  await tab.press('Force stop');
  await tab.find('.prompts');
  expect(await kept()).toEqual(['once only']);

  await setReadOnly(false);
  await expect.poll(kept).toEqual([]);
  expect(await draft(tab)).toBe('once only');
  expect(await tab.text()).not.toContain('once only');
});

test('prompts in the composer outlive an edit and a reload, from any session, until they are taken out', async () => {
  const kept = await watchKept();
  const elsewhere = await pi.run('elsewhere');
  const { tab } = await withQueue('reloaded', 'not yet sent');
  await tab.press('Force stop');
  await expect.poll(() => draft(tab)).toBe('not yet sent');
  await expect.poll(kept).toEqual([]);
  const reload = async () => {
    await tab.page.reload();
    await tab.reaches('idle');
  };
  await reload();
  await expect.poll(() => draft(tab)).toBe('not yet sent');

  await tab.click('.chat-input-textarea');
  await tab.page.keyboard.press('End');
  await tab.page.keyboard.type(', edited');
  await tab.click('div[title="elsewhere"]');
  await expect.poll(() => tab.page.evaluate(() => location.search)).toContain(elsewhere);
  await reload();
  await tab.click('div[title="reloaded"]');
  await expect.poll(() => draft(tab)).toBe('not yet sent, edited');
  await tab.click('.chat-input-textarea');

  await tab.page.$eval('.chat-input-textarea', (field) => field.select());
  await tab.page.keyboard.press('Backspace');
  await reload();
  await type(tab, 'new');
  expect(await draft(tab)).toBe('new');
  expect(await tab.page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('not yet');
});

test('a contenteditable composer takes prompts as if they were typed', async () => {
  const kept = await watchKept();
  const id = await openCode.run('Earlier');
  const origin = await originWithKept(openCode, id, ['<b>first</b>', 'second']);
  const tab = await browser.open(openCode.url(id, origin));
  await expect.poll(kept).toEqual([]);
  await tab.click('[data-action="prompt-submit"]');
  await expect
    .poll(() => openCode.texts(id))
    .toContainEqual(expect.stringMatching(/^<b>first<\/b>\n+second$/));
  expect(await openCodePage.draft(tab)).not.toContain('first');
});
