import * as openCode from '../rig/opencode/page.ts';
import { until } from '../rig/until.ts';

/** What scenes do with their tab. */
export const narrate = (tab, shoot, { setTheme, themes = ['dark', 'light'] } = openCode) => ({
  says: (words) => until(`it says "${words}"`, async () => (await tab.text()).includes(words)),
  async shootBothThemes(name) {
    for (const theme of themes) {
      await setTheme(tab, theme);
      await until(`the page is ${theme}`, () =>
        tab.page.$(`:is(unstick-overlay, unstick-badge) >>> [data-theme="${theme}"]`),
      );
      await shoot(tab, `${name}-${theme}`);
    }
  },
});
