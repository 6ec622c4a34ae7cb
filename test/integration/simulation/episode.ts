import { minute, second } from '@/lib/model/time';
import { ask, bash, hangs, hangsInHook, neverReturns, say, think } from '../harness/agent.ts';
import { pause } from '../harness/pages.ts';
import { createWorld, pass } from '../harness/world.ts';
import { Faults } from './faults.ts';
import { createRandom } from './random.ts';
import { Referee } from './referee.ts';

export const runsPerEpisode = 20;

/** One browser and one server, on which a user works through some runs while things go wrong. */
export class Episode {
  readonly world = createWorld();
  readonly random;
  readonly site;
  /** Some episodes have none, and there every hang must be found in time. */
  hasFaults;
  readonly faults = new Faults(this);
  readonly referee = new Referee(this);
  /** Every tab that was ever open. */
  readonly tabs = [];
  private popup;
  private shown;
  private promptCount = 0;
  private runsLeft = runsPerEpisode;

  constructor(
    readonly seed,
    readonly tally,
  ) {
    this.random = createRandom(seed);
    const { pick, chance } = this.random;
    this.site = { slowS: 5, stuckS: pick(10, 15), autoStopS: pick(undefined, 3, 8) };
    this.hasFaults = chance(0.85);
    this.world.app.hasCompanion = chance(0.5);
    this.world.app.clockOffMs = pick(0, 0, 0, 10 * minute, -10 * minute);
    this.world.browser.apiMs = pick(0, 3);
  }

  count(what) {
    this.tally.counts[what] = (this.tally.counts[what] ?? 0) + 1;
  }

  async play() {
    const { world, random } = this;
    await world.setSite(this.site);
    const sessions = Array.from({ length: random.pick(2, 4, 7) }, () => world.app.createSession());
    this.shown = sessions.filter((_, at) => at === 0 || random.chance(0.4));
    this.openPages();
    void this.faults.play();

    let working = sessions.length;
    for (const session of sessions) void this.workIn(session).then(() => working--);
    while (working > 0) await pass(second);

    // The faults end, and the user visits each session to see what has been handed back.
    this.hasFaults = false;
    this.faults.clear();
    await pass(11 * second);
    for (const session of sessions) if (!this.tabOn(session)) this.openTab(session);
    const isOver = async () =>
      this.popup.sessions.every(({ state }) => state !== 'stopping') &&
      sessions.every(({ isRunning }) => !isRunning) &&
      Object.keys((await world.browser.stored('handedBack')) ?? {}).length === 0;
    for (let waited = 0; waited < 300 && !(await isOver()); waited++) await pass(second);

    this.referee.judge(sessions, await isOver());
    await world.end();
  }

  openPages() {
    for (const session of this.shown) this.openTab(session);
    this.popup = this.world.openPopup({ isPassive: true });
    this.popup.onUpdate = () => this.referee.observe(this.popup.sessions);
  }

  private openTab(session) {
    this.tabs.push(this.world.open(session));
  }

  private tabOn({ id }) {
    return [...this.world.browser.pages].find(({ presence }) => presence?.sessionId === id);
  }

  private async workIn(session) {
    const { random, world } = this;
    while (this.runsLeft > 0) {
      this.runsLeft--;
      await pause(random.pick(1, random.between(50, 1500), random.between(second, 8 * second)));
      while (!world.app.isUp) await pause(second);
      const kind = random.pick('healthy', 'healthy', 'healthy', 'healthy', 'wakes', 'hangs');
      this.prompt(session, this.script(kind));
      this.count('runs');
      const { run } = session;
      if (random.chance(0.3)) void this.queueFollowUps(run);
      await (kind === 'hangs' ? this.attendHang(run) : this.attend(run));
      while (session.isRunning) await pause(200);
    }
  }

  private prompt(session, script) {
    const prompt = `Prompt ${++this.promptCount}`;
    this.referee.notePrompt(session, prompt);
    session.prompt(prompt, script);
  }

  private script(kind) {
    const { pick, between } = this.random;
    const stuckMs = this.site.stuckS * second;
    const brief = () => between(200, 5 * second);
    // Most like a hang: silent until just short of the threshold.
    const almostStuck = () => between(stuckMs - 3 * second, stuckMs - 300);
    const step = () =>
      pick(
        () => say(brief()),
        () => think(brief()),
        () => bash('ls', { ms: between(10, 300) }),
        () => bash('sleep', { ms: almostStuck() }),
        () =>
          bash('make', { ms: stuckMs + brief(), printsEveryMs: pick(2 * second, almostStuck()) }),
        () => bash('index', { ms: brief(), resists: 'tool' }),
        () => ask('Go on?', pick(brief(), stuckMs + brief())),
      )();
    const steps = [say(between(100, second)), step()];
    if (kind === 'healthy') return [...steps, bash('ls', { ms: 10 }), ...pick([], [step()])];
    if (kind === 'hangs')
      return [...steps, pick(hangs, think(60 * minute), neverReturns, hangsInHook)];
    const silentMs = stuckMs + between(0, ((this.site.autoStopS ?? 3) + 2) * second);
    return [
      steps[0],
      bash('build', { silentMs, printsEveryMs: second, ms: silentMs + 8 * second }),
    ];
  }

  private async queueFollowUps(run) {
    for (let left = this.random.between(1, 2); left > 0; left--) {
      await pause(this.random.between(0, 15 * second));
      if (run.endedAt) return;
      this.prompt(run.session, [say(this.random.between(second, 4 * second))]);
    }
  }

  /** Now and then the user changes their mind about a run that is doing well. */
  private async attend(run) {
    const { random } = this;
    if (random.chance(0.65)) return;
    await pause(random.between(0, 12 * second));
    if (run.endedAt) return;
    if (random.chance(0.5)) this.pressStop(run);
    else await this.forceStop(run);
  }

  private async attendHang(run) {
    const { random, site } = this;
    const view = () => this.popup.session(run.session.id);
    const waitFor = async (condition, ms) => {
      const limit = Date.now() + ms;
      while (!run.endedAt && !condition() && Date.now() < limit) await pause(500);
    };
    const silentMs = () => Date.now() - run.silences.at(-1)?.[0];
    await waitFor(() => silentMs() >= 3 * second, minute);
    if (random.chance(0.3) && !run.endedAt) this.pressStop(run);
    await waitFor(() => silentMs() >= site.stuckS * second, minute);
    await waitFor(() => view()?.state === 'stuck', 15 * second);
    if (!run.endedAt) this.referee.noteHang(run, view()?.state === 'stuck');

    const choice = random.pick('stop', 'stop', 'wait', 'spare');
    if (choice === 'spare' && view()?.autoStopAt && !run.endedAt) {
      const { runId } = view().actors[0];
      const sent = this.popup.command('cancelAutoStop', run.session.id);
      void sent.then(() => this.referee.noteSpared(run.session, runId), ignore);
    }
    if (choice !== 'stop') await waitFor(() => false, ((site.autoStopS ?? 0) + 4) * second);
    if (!run.endedAt) await this.forceStop(run);
    await waitFor(() => view()?.receipt?.consent, 12 * second);
    const { consent } = view()?.receipt ?? {};
    if (consent && !run.endedAt && random.chance(0.3)) {
      this.referee.noteForceStop(run.session, view().receipt.request.runId);
      this.popup.command('consent', run.session.id, { stepId: consent.stepId }).catch(ignore);
      await waitFor(() => false, 12 * second);
    }
    // What still hangs ends by itself, perhaps with a stop on its way.
    if (!run.endedAt) run.finish();
  }

  private pressStop(run) {
    const tab = this.tabOn(run.session);
    if (!tab) return;
    this.referee.notePageStop(run);
    tab.pressStop();
  }

  private async forceStop({ session }) {
    const page = this.tabOn(session) ?? this.popup;
    const actor = page.session(session.id)?.actors[0];
    if (actor?.phase !== 'running' || !this.world.browser.pages.has(page)) return;
    this.referee.noteForceStop(session, actor.runId);
    page.forceStop(session.id).catch(ignore);
    if (this.random.chance(0.4)) this.faults.strikeSoon();
  }
}

/** A command that fails twice is shown to the user as failed, and changes nothing. */
function ignore() {}
