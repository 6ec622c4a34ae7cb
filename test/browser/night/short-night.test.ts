import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { violationsInBothThemes } from '../../rig/accessibility.ts';
import { startNtfy } from '../../rig/ntfy.ts';
import openCodeChat from '../../rig/opencode-2/chat.ts';
import { needsPermission } from '../../rig/opencode-2/scenes.ts';
import { bash, neverReturns } from '../../rig/pi-web/page.ts';
import { says } from '../../rig/setbacks.ts';
import { use, useApp, useBrowser } from '../../rig/suite.ts';

const [pi, openCode] = [useApp('pi-web'), useApp('opencode-2')];
const [ntfy, browser] = [use(startNtfy), useBrowser()];
const patient = { timeout: 150_000, interval: 500 };

/** Refuses until `seconds` after its first request. */
function limitFor(seconds) {
  const limit = {};
  limit.turn = () => {
    limit.liftsAt ??= Date.now() + seconds * 1000;
    const left = Math.ceil((limit.liftsAt - Date.now()) / 1000);
    if (left <= 0) return { text: 'The orders are migrated.' };
    return {
      status: 429,
      message: `You have hit your usage limit. Try again in ${left} seconds.`,
      thinkMs: 2000,
    };
  };
  return limit;
}

test('one switch, its checks, and a short night on pi-web and OpenCode 2 with no tab open', {
  timeout: 400_000,
}, async () => {
  await browser.setSettings({
    tools: { never_returns: { stuckS: 3 } },
    sites: { [pi.origin]: { lastAutoStopS: 2 } },
  });
  await (await browser.open(pi.url(await pi.run('Hello')))).reaches('idle');
  await (await openCodeChat.open(browser, openCode, await openCode.run('Hello'))).reaches('idle');

  let popup = await browser.openPage('popup');
  await popup.press('Look after my sessions');
  await expect.poll(() => popup.page.evaluate(() => chrome.action.getBadgeText({}))).toBe('on');
  await says(popup, /no budget.*no push address.*has no companion/s);
  expect((await popup.text()).includes("can't keep the computer awake")).toBe(
    browser.name === 'firefox',
  );
  expect(await violationsInBothThemes(popup)).toEqual([]);
  await popup.press('Install the companion');
  await expect.poll(() => popup.text()).not.toContain('has no companion');
  expect(existsSync(pi.companionFile)).toBe(true);
  await popup.fill('[name=pushUrl]', `${ntfy.origin}/night`);
  await popup.press('Save address');
  await popup.fill('[name=costUsd]', '10c');
  await popup.press('Set budget');
  await says(popup, browser.name === 'firefox' ? '1 thing could get in the way' : 'All set');
  await browser.closeTabs();

  const [piLimit, openCodeLimit] = [limitFor(40), limitFor(20)];
  pi.model.script('Continue from', piLimit.turn);
  openCode.model.script('Continue from', openCodeLimit.turn);
  const steps = Array.from({ length: 30 }, (_, at) => bash(`sleep 2; echo ${'x'.repeat(at)}`));
  const asks = await openCode.run(
    '部署 @all\r\nX-Tags: skull',
    { calls: [needsPermission] },
    { text: 'Shall I tag it?' },
  );
  const hangs = await pi.run('Hangs', neverReturns);
  const spends = await pi.run('Runs away', ...steps);
  const limited = [await pi.run('Limited on pi', piLimit.turn)];
  // A server with no tab is looked at once a minute, or when the popup opens.
  popup = await browser.openPage('popup');
  await expect.poll(() => popup.rows()).toContainEqual({ session: asks, state: 'needs-you' });
  limited.push(await openCode.run('Limited on OpenCode', openCodeLimit.turn));
  await says(popup, /Limited on OpenCode.*?Usage limit\s*resumes \d/s);

  const byState = async () =>
    Object.fromEntries((await popup.rows()).map(({ session, state }) => [session, state]));
  const finished = Object.fromEntries([hangs, ...limited].map((id) => [id, 'finished']));
  await expect
    .poll(byState, patient)
    .toEqual({ ...finished, [asks]: 'needs-you', [spends]: 'failed' });
  expect(await popup.text()).toMatch(/^3 finished, 3 rescued, 2 need you · \$0\.1\d/);
  for (const app of [pi, openCode]) {
    expect(app.model.prompts.filter((it) => it.includes('Continue from'))).toHaveLength(1);
  }
  const pushes = await ntfy.messages('night');
  expect(pushes.map(({ title, message, tags }) => [title, message, tags])).toEqual([
    ['部署 @all X-Tags: skull', 'Allow shell?', undefined],
    ['Runs away', 'Stopped at its budget', undefined],
  ]);
  expect(pushes[1].click).toBe(pi.url(spends));

  await popup.openRow(asks);
  await says(popup, 'echo deploy to production');
  await popup.press('Allow once');
  await popup.page.mouse.move(700, 700);
  await expect
    .poll(() => popup.page.$eval(`[data-session="${asks}"]`, ({ dataset }) => dataset.reason))
    .toBe('asked');
});
