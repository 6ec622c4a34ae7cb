import { PlainApp } from './plain-app.ts';
import { until, useWorld } from './world.ts';

export const carryOn = { stuckS: 30, slowS: 10, autoStopS: 20, carryOn: true };

/** A session of the plain app, open in a tab, whose first actor has begun a run. */
export async function scene(kind, site = carryOn, options = {}, settings = {}) {
  const world = useWorld();
  const { browser, network } = world;
  const app = new PlainApp(network, options);
  const setSite = (changes, own?) =>
    world.setSettings({ ...settings, sites: { [app.origin]: { ...site, ...changes } } }, own);
  await setSite({});
  const session = app.createSession();
  const [actor, other] = session.actors;
  const run = actor.begin(kind);
  const open = async (own = browser) => {
    const tab = app.open(own, session);
    await until(() => tab.view);
    return tab;
  };
  return {
    ...{ ...world, app, session, actor, other, run, open, setSite },
    tab: await open(),
    headlines: (own = browser) => own.notifications.map(({ headline }) => headline),
    async openSecond() {
      const second = world.addBrowser();
      await setSite({}, second);
      return { browser: second, tab: await open(second) };
    },
  };
}
