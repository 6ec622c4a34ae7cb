import { everyState } from '../../rig/pentagi/scenes.ts';
import { startPentagi } from '../../rig/pentagi/server.ts';
import {
  overlayIsPlaced,
  pressNativeStop,
  setTheme,
  type,
  visit,
} from '../../rig/pentagi/visit.ts';
import { until } from '../../rig/until.ts';

export default async function pentagiScene() {
  const pentagi = await startPentagi();
  const flows = everyState(pentagi.world);

  async function play(browser, { time, shoot }) {
    const tab = await visit(browser, pentagi, '/flows');
    const open = async (flow, query = '') => {
      await tab.go(`${pentagi.origin}/flows/${flow.id}${query}`);
      await overlayIsPlaced(tab);
    };
    const shootBothThemes = async (name) => {
      for (const theme of ['dark', 'light']) {
        await setTheme(tab, theme);
        await shoot(tab, `${name}-${theme}`);
      }
    };
    const shootOnceItSays = async (words, name) => {
      await until(`it says "${words}"`, async () => (await tab.text()).includes(words));
      await shootBothThemes(name);
    };
    await until('the list has its badges', async () => (await tab.badges()).length > 8);
    await shootBothThemes('list');

    await open(flows.stuck);
    await shootOnceItSays('past its own time limit', 'stuck');
    await time('Force stop to idle', undefined, async () => {
      await tab.press('Force stop');
      await tab.reaches('idle');
    });
    await shootOnceItSays('Stopped', 'stopped');

    await open(flows.running, '?tab=assistant');
    await tab.reaches('waiting');
    await tab.openCard();
    await shootOnceItSays('Waiting for the port scan', 'waiting');
    await tab.page.keyboard.press('Escape');
    await pressNativeStop(tab);
    await shootOnceItSays('was cancelled', 'wait-cancelled');
    await tab.press('Tell me when it ends');
    await until('it watches', () => tab.button("Don't tell me"));
    flows.running.endTask('finished', 'Ports 22 and 443 are open.');
    await shootOnceItSays('Ports 22 and 443', 'watched-to-the-end');

    await open(flows.neverStarted);
    await shootOnceItSays('set-up never finished', 'never-started');
    await type(tab, 'Review the payment API\n');
    await tab.press('Create a fresh flow');
    await shootOnceItSays('spends tokens', 'remedy');
  }

  return {
    intro: [
      `A stand-in for PentAGI, not the real app, is at ${pentagi.origin}. Nothing is scanned.`,
      'Open "Legacy intranet" for a hung call, "Web shop" for an assistant in a wait,',
      'and "Payment API review" for a flow that never started.',
    ].join('\n'),
    show: (browser) => visit(browser, pentagi, '/flows'),
    play,
    close: pentagi.close,
  };
}
