import { until } from '../until.ts';
import { startPentagi } from './server.ts';
import { type, visitFlow } from './visit.ts';

const callsPerAnswer = 5;

/** Plays the model: each second, every run ends its call and makes another. */
function keepWorking(flows) {
  const calls = new Map();
  return setInterval(() => {
    for (const actor of flows.flatMap((flow) => [flow, ...flow.assistants])) {
      if (!actor.run?.active) continue;
      const { row, count = 0 } = calls.get(actor.run) ?? {};
      actor.run.settle(row, { result: `Port ${count} is closed` });
      if (actor.answer && count === callsPerAnswer) actor.answer('All is well.');
      else {
        const args = { input: `nmap -p ${count} lab.invalid`, message: `Trying port ${count}` };
        calls.set(actor.run, { row: actor.call('terminal', args), count: count + 1 });
      }
    }
  }, 1000);
}

export default async function startDay() {
  const pentagi = await startPentagi();
  const flows = ['Web shop', 'Mail server'].map((title) =>
    pentagi.world.addFlow(title).startTask('Map the lab host'),
  );
  const model = keepWorking(flows);
  let shown = 0;

  async function showTab(tab, name) {
    await tab.click(`#tabs-trigger-${name}`);
    await tab.page.waitForSelector(`#tabs-content-${name}`);
  }

  async function showFlow(tab) {
    await tab.click(`aside a[href="/flows/${flows[shown].id}"]`);
    await tab.page.waitForSelector(`header ::-p-text(${flows[shown].row.title})`);
  }

  return {
    origin: pentagi.origin,
    open: (browser) => visitFlow(browser, pentagi, flows[shown]),
    // The automations never end.
    keepBusy() {},

    moves: {
      async 'ask an assistant with Enter'(tab) {
        const { assistants } = flows[shown];
        const { length } = assistants;
        await showTab(tab, 'assistant');
        // The page would lock its field in mid-word, on learning of the last question's run.
        await until('the assistants rest', () => !assistants.some(({ run }) => run.active));
        await tab.page.waitForSelector('textarea:enabled');
        await type(tab, 'How is it going?\n');
        await until('the assistant begins', () => assistants.length > length);
      },
      async 'press Escape in the automation'(tab) {
        await showTab(tab, 'automation');
        await tab.page.keyboard.press('Escape');
      },
      async 'double-click the assistant picker'(tab) {
        await showTab(tab, 'assistant');
        await tab.click('#picker', { count: 2 });
      },
      async 'switch flow'(tab) {
        shown = 1 - shown;
        await showFlow(tab);
      },
      async 'look at the list'(tab) {
        await tab.click('a[href="/flows"]');
        await tab.page.waitForSelector('td unstick-badge');
        await showFlow(tab);
      },
    },

    commands: () => pentagi.requests.filter(({ method }) => method !== 'GET'),
    close() {
      clearInterval(model);
      return pentagi.close();
    },
  };
}
