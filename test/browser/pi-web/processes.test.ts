import { describe, expect, test } from 'vitest';
import { bash, neverReturns, pageShows, pressNativeStop, send } from '../../rig/pi-web/page.ts';
import { detached, inContextMode, marked, spins } from '../../rig/pi-web/processes.ts';
import { usePiWeb } from '../../rig/pi-web/suite.ts';

describe('with the companion', () => {
  const { pi, proxy, browser, watch, open, setSite } = usePiWeb({ companion: true });

  test('a silent busy command outlasts auto-stop, and a silent idle one does not', async () => {
    await setSite({ slowS: 2, stuckS: 6, autoStopS: 1 });
    const [busy, idle] = [marked(pi, spins), marked(pi)];
    const { id, tab } = await watch('Compile', bash(`echo Compiling; ${busy.command}`));
    await busy.begins();
    await expect.poll(() => tab.reason()).toBe('computing');
    const idleId = await pi.run('Wait', inContextMode(idle.command));
    await idle.begins();
    await expect.poll(idle.isAlive).toBe(false);

    expect([await pi.isRunning(id), busy.isAlive()]).toEqual([true, true]);
    await tab.openCard();
    await expect
      .poll(() => tab.text())
      .toMatch(/Last output\s+Compiling\s+sh · computing, \d+% CPU/);
    const other = await open(idleId);
    await expect.poll(() => other.text()).toMatch(/Ended \d process/);
  });

  test("the app's own Stop spares a daemon and lists it, until it is ended or left", async () => {
    const [ended, left, own] = [marked(pi), marked(pi), marked(pi)];
    const serves = (daemon) => bash(`${detached(daemon.command)}; ${own.command}`);
    const { tab } = await watch('Serve', serves(ended));
    for (const process of [ended, own]) await process.begins();
    await pressNativeStop(tab);
    await expect.poll(() => tab.text()).toContain(`Ended 1 process: ${own.name}.`);
    expect([await tab.text(), ended.isAlive()]).toEqual([
      expect.stringContaining(ended.name),
      true,
    ]);
    await tab.press('End process');
    await expect.poll(() => tab.text()).toContain('Process ended');
    expect([await tab.text(), ended.isAlive()]).toEqual([
      expect.not.stringContaining(ended.name),
      false,
    ]);

    pi.model.script('Again', serves(left));
    await send(tab, 'Again');
    await left.begins();
    await tab.reaches('working');
    await pressNativeStop(tab);
    await tab.press('Leave running');
    await expect.poll(() => tab.text()).not.toContain(left.name);
    expect(left.isAlive()).toBe(true);
  });

  test('ending can be switched off, and End process is then offered', async () => {
    const process = marked(pi);
    const { tab } = await watch('Kept', inContextMode(process.command));
    await process.begins();
    const options = await browser.openPage('options');
    const isOn = async () => (await pi.api('/agent/unstick')).state.endsProcesses;
    await options.click(`[data-site="${proxy.origin}"] summary`);
    await options.click('::-p-text(End a call)');
    await expect.poll(isOn).toBe(false);

    await tab.page.bringToFront();
    await tab.press('Force stop');
    await expect.poll(() => tab.text()).toContain('Still running on the server');
    expect(process.isAlive()).toBe(true);
    await tab.press('End process');
    await expect.poll(() => tab.text()).toContain('Process ended');
    expect(process.isAlive()).toBe(false);

    await options.page.bringToFront();
    await options.click('::-p-text(End a call)');
    await expect.poll(isOn).toBe(true);
  });

  test("an extension's restart never begins, and the user's next prompt does", async () => {
    const { tab } = await watch('nag me 1 times', neverReturns);
    await pressNativeStop(tab);
    await expect.poll(() => tab.reason()).toBe('restarted');
    await tab.press('Keep stopped');
    await expect.poll(() => tab.text()).toContain('Kept stopped until your next prompt');
    await send(tab, 'Now go on');
    await pageShows(tab, 'Answered: Now go on');
    await expect.poll(() => tab.text()).not.toContain('Kept stopped');
    expect(pi.model.prompts.join()).not.toContain('The work is not done');
  });
});

describe('with no companion', () => {
  const { pi, watch } = usePiWeb();

  test('Keep stopped stops what an extension starts', async () => {
    pi.model.script('The work is not done', bash('sleep 3600'));
    const { id, tab } = await watch('nag me 2 times', bash('sleep 3600'));
    await tab.press('Force stop');
    await expect.poll(() => tab.text()).toContain('It started again by itself');
    await tab.press('Keep stopped');
    const nags = async () =>
      (await pi.transcript(id)).filter(({ role }) => role === 'user').length - 1;
    await expect.poll(nags).toBe(2);
    await expect.poll(() => pi.isRunning(id)).toBe(false);

    pi.model.script('Mine', bash('sleep 2; echo mine'));
    await tab.reaches('idle');
    await send(tab, 'Mine');
    await pageShows(tab, 'Answered: Mine');
  });
});
