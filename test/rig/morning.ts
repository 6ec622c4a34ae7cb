import { bash } from './pi-web/page.ts';
import { until } from './until.ts';

const words = {
  en: {
    asks: 'Release 2.4',
    broke: 'Translate the checkout',
    question: ['Update the dependencies', 'Two are abandoned. Should I pin them or replace them?'],
    done: ['Fix the rounding in the cart', 'It was a float. All 214 tests pass.'],
    rescued: ['Migrate the orders table', 'All 48,210 orders are migrated.'],
    limited: 'Write the API reference',
    works: 'Speed up the search',
  },
  zh: {
    asks: '发布 2.4',
    broke: '翻译结账页面',
    question: ['更新依赖', '有两个已无人维护。要锁定版本还是替换掉？'],
    done: ['修复购物车的舍入问题', '是浮点数的问题。214 个测试全部通过。'],
    rescued: ['迁移订单表', '48,210 条订单已全部迁移。'],
    limited: '编写 API 文档',
    works: '加快搜索速度',
  },
};

const costing = (dollars) => ({
  usage: {
    prompt_tokens: dollars * 100_000,
    completion_tokens: 0,
    total_tokens: dollars * 100_000,
  },
});

/** pi's own retries would take a quarter of a minute. */
export const morningOptions = { companion: true, settings: { retry: { enabled: false } } };

/** Plays a night of seven sessions on pi-web, and resolves to the popup and their ids. */
export async function playMorning(browser, pi, { language = 'en', settings } = {}) {
  const { asks, broke, question, done, rescued, limited, works } = words[language];
  await browser.setSettings({
    budget: { costUsd: 5 },
    tools: { never_returns: { stuckS: 2 } },
    sites: { [pi.origin]: { lastAutoStopS: 1 } },
    ...settings,
  });
  await (await browser.open(pi.url(await pi.run('Hello')))).reaches('idle');
  await browser.inExtension(() => chrome.storage.local.set({ lookAfter: {} }));
  await browser.closeTabs();
  const popup = await browser.openPage('popup');
  await popup.page.setViewport({ width: 400, height: 600, deviceScaleFactor: 2 });

  const after = (dollars, last) => [{ ...bash('sleep 3'), ...costing(dollars) }, last];
  pi.model.script('never_returns', { text: rescued[1] });
  const ids = {
    asks: await pi.run(asks, ...after(0.3, { calls: [['asks_first', {}]] })),
    broke: await pi.run(
      broke,
      ...after(0.1, { status: 402, message: 'Your credit balance is too low' }),
    ),
    question: await pi.run(question[0], ...after(0.6, { text: question[1] })),
    done: await pi.run(done[0], ...after(0.4, { text: done[1] })),
    rescued: await pi.run(rescued[0], ...after(1.1, { calls: [['never_returns', {}]] }), {
      text: rescued[1],
    }),
    limited: await pi.run(
      limited,
      ...after(0.9, { status: 429, message: 'Usage limit reached. Try again in 47 minutes.' }),
    ),
    works: await pi.run(works, ...after(0.6, bash('while sleep 1; do date +%N; done'))),
  };
  const states = async () => (await popup.rows()).map(({ state }) => state).join();
  const wanted = 'needs-you,failed,finished,finished,finished,waiting,working';
  await until('the night is over', async () => (await states()) === wanted).catch(async (error) => {
    throw new Error(`${error.message}: ${await popup.text()}`);
  });
  return { popup, ids };
}
