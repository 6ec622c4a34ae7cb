import { setTheme } from '../rig/opencode/page.ts';
import { until } from '../rig/until.ts';

/** What the scenes of both OpenCodes do with their tab. */
export const narrate = (tab, shoot) => ({
  says: (words) => until(`it says "${words}"`, async () => (await tab.text()).includes(words)),
  async shootBothThemes(name) {
    for (const theme of ['dark', 'light']) {
      await setTheme(tab, theme);
      await until(`the page is ${theme}`, () =>
        tab.page.$(`:is(unstick-overlay, unstick-badge) >>> [data-theme="${theme}"]`),
      );
      await shoot(tab, `${name}-${theme}`);
    }
  },
});
