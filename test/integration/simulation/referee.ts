import { second } from '@/lib/model/time';

/** The longest that an abort which works takes on the fake server. */
const abortMs = 200;
/** What the worker may spend between a response and its next request, as on saving its journal. */
const turnaroundMs = 200;

const isOwn = ({ from }) => from !== 'page';

/**
 * Holds what Unstick showed and sent against what really happened on the fake server.
 *
 * These races are counted, and are not violations. pi-web's commands name no run and no prompt, so
 * they hit whatever is there when they arrive.
 * - `run replaced on the wire`: the next run began too late for the last response before the stop
 *   to have told of it.
 * - `run replaced unseen`: a read failed after the user's click, and Force stop sent its abort on
 *   the last good snapshot, as it is meant to. Unstick had never seen the next run.
 * - `run replaced at the click`: the click named no run, and the next one began so soon after it
 *   that, by a server's clock that is off, it seemed to have begun before.
 * - `run woke after the last look`: it had been silent for the threshold and the whole countdown,
 *   and moved again no sooner than two round trips before auto-stop began.
 * - `prompt kept in doubt`: a clear failed or got no response, or the worker was ended as it cleared
 *   and the next could not read the server. So Unstick could not know whether the prompt was still
 *   queued. It handed it back once rather than risk losing it, and pi ran it too.
 * - `prompt cleared unseen`: it was queued between the read of the queue and the clear, whose
 *   response alone names it, and that response was lost.
 */
export class Referee {
  private readonly prompts = [];
  /** By run, when each of these first happened: asked, chosen, spared, autoStopped, shown, flagged. */
  private readonly times = new Map();
  private readonly receipts = new Map();

  constructor(private readonly episode) {}

  notePrompt(session, prompt) {
    this.prompts.push({ session, prompt, at: Date.now(), wasQueued: session.isRunning });
  }

  notePageStop(run) {
    this.episode.count("presses of the app's Stop");
    this.note(run, 'asked');
  }

  noteForceStop(session, runId) {
    const run = this.runOf(session, runId);
    this.note(run, 'chosen');
    this.note(run, 'asked');
  }

  noteSpared(session, runId) {
    this.episode.count('auto-stops cancelled');
    this.note(this.runOf(session, runId), 'spared');
  }

  /** The user has waited for the threshold and 15 s more, or until the alarm came. */
  noteHang(run, wasFound) {
    this.episode.count('hangs');
    if (wasFound) this.episode.count('hangs found');
    else if (!this.episode.hasFaults && !this.timesOf(run).flagged) this.fail('missed hang', run);
  }

  /** Takes everything that the worker shows. */
  observe(views) {
    for (const { id, actors, journal, receipt } of views) {
      const session = this.episode.world.app.sessions.get(id);
      const [{ runId, diagnosis }] = actors;
      if (runId) this.note(this.runOf(session, runId), 'shown');
      if (diagnosis.state === 'stuck') this.note(this.runOf(session, runId), 'flagged');

      const action = journal ?? receipt;
      if (!action) continue;
      const target = this.runOf(session, action.request.runId, action.startedAt);
      if (action.policy) {
        this.note(target, 'autoStopped', action.startedAt);
        this.note(target, 'asked', action.startedAt);
      }
      if (receipt && !this.receipts.has(id + receipt.endedAt)) this.judgeReceipt(target, receipt);
      if (receipt) this.receipts.set(id + receipt.endedAt, receipt);
    }
  }

  judge(sessions, isOver) {
    for (const run of sessions.flatMap(({ runs }) => runs)) {
      if (this.timesOf(run).flagged) this.judgeAlarm(run);
      if (run.stops.some(isOwn)) this.judgeStop(run, run.stops.find(isOwn));
    }
    for (const prompt of this.prompts) this.judgePrompt(prompt);
    if (!isOver) this.fail('never came to rest');
    for (const error of this.episode.world.browser.errors) this.fail(`own error: ${error}`);
  }

  private judgeAlarm(run) {
    const { flagged, asked } = this.timesOf(run);
    // An abort that is still on its way has not been ignored. One that never arrives has.
    const abort = run.stops.find(({ sentAt, json }) => sentAt <= flagged && json.type === 'abort');
    const wasIgnored = Math.min(flagged, run.endedAt) - (abort?.arrivedAt ?? asked) > abortMs;
    const wasSilent = this.silenceOf(run, this.episode.site.stuckS, flagged);
    if (wasSilent) this.episode.count('alarms for silence');
    else if (wasIgnored) this.episode.count('alarms for an ignored stop');
    else this.fail('false stuck', run);
  }

  private judgeReceipt(run, { outcome, startedAt, endedAt, request }) {
    this.episode.count(`receipts: ${outcome}`);
    const saysItIsOver = ['settled', 'already-idle', 'superseded'].includes(outcome);
    // A click that names no run is not about one that the user had yet to be shown.
    const isNewer =
      !request.runId && run !== run.session.runs[0] && !(this.timesOf(run).shown <= startedAt);
    if (outcome === 'superseded' && isNewer) return;
    if (saysItIsOver && !(run.endedAt <= endedAt)) this.fail('false "Stopped"', run);
  }

  private judgeStop(run, stop) {
    const { chosen, autoStopped, shown } = this.timesOf(run);
    if (chosen <= stop.sentAt) return this.episode.count('stops by the user');
    if (autoStopped <= stop.sentAt) return this.judgeAutoStop(run, stop);

    const { runs } = run.session;
    const earlier = runs.slice(0, runs.indexOf(run)).map((other) => this.timesOf(other));
    const meant = earlier.findLast((times) => times.chosen || times.autoStopped);
    const isBlind = stop.json.type === 'abort' && !(shown <= stop.sentAt);
    if (meant && this.wasOnTheWire(run.startedAt, stop)) {
      this.excuse('run replaced on the wire', run);
    } else if (meant?.chosen && !meant.shown && this.mayPrecede(run.startedAt, meant.chosen)) {
      this.excuse('run replaced at the click', run);
    } else if (isBlind && this.hadFailedRead(run.session, meant?.chosen, stop.sentAt)) {
      this.excuse('run replaced unseen', run);
    } else this.fail('unchosen stop', run);
  }

  private judgeAutoStop(run, stop) {
    const { stuckS, autoStopS } = this.episode.site;
    const { autoStopped, asked, spared } = this.timesOf(run);
    const wasIgnored = autoStopped - asked >= autoStopS * second;
    const [, wokeAt] = this.silenceOf(run, stuckS + autoStopS, autoStopped) ?? [];
    const lookMs = 2 * this.episode.faults.roundTripSince(autoStopped - 10 * second) + turnaroundMs;

    if (spared < autoStopped) this.fail('unchosen stop', run, 'it was spared');
    else if (wasIgnored || wokeAt >= stop.arrivedAt) this.episode.count('auto-stops');
    else if (wokeAt >= autoStopped - lookMs) this.excuse('run woke after the last look', run);
    else this.fail('unchosen stop', run, 'by auto-stop');
  }

  /** Each must have been run, or be in a composer, and only once. */
  private judgePrompt({ session, prompt, at, wasQueued }) {
    const handedBack = this.episode.tabs
      .filter(({ presence }) => presence.sessionId === session.id)
      .flatMap(({ composer }) => composer)
      .filter((text) => text === prompt).length;
    const runs = session.runs.filter((run) => run.prompt === prompt);
    if (wasQueued) this.episode.count('prompts queued');
    if (handedBack > 0) this.episode.count('prompts handed back');

    const clear = session.removals.get(prompt);
    const copies = handedBack + runs.length;
    if (copies === 1) return;
    const wasInDoubt = ({ startedAt }) =>
      this.hadOpenClear(session, at, startedAt) || this.hadCutOffClear(session, at, startedAt);
    if (handedBack === 1 && runs.length === 1 && wasInDoubt(runs[0])) {
      this.excuse('prompt kept in doubt', { prompt });
    } else if (copies > 1) this.fail('doubled prompt', { prompt });
    else if (!clear) this.episode.count('prompts that a server restart dropped');
    else if (this.wasClearedUnseen(at, clear)) this.excuse('prompt cleared unseen', { prompt });
    else this.fail('lost prompt', { prompt });
  }

  private wasClearedUnseen(queuedAt, clear) {
    const isLost = clear.json.type === 'clear_queue' && (clear.hasFailed || !clear.answeredAt);
    return isLost && this.wasOnTheWire(queuedAt, clear);
  }

  /** The run's last silence that had lasted `seconds` by `time`. */
  private silenceOf(run, seconds, time) {
    // A server's clock that is off is known only from the `Date` header, which has whole seconds.
    const leastMs = (seconds - (this.episode.world.app.clockOffMs === 0 ? 0 : 1)) * second;
    return run.silences.findLast(([from, to]) => Math.min(time, to) - from >= leastMs);
  }

  private wasOnTheWire(at, request) {
    const roundTripMs = this.episode.faults.roundTripSince(request.sentAt - 5 * second);
    return at >= request.sentAt - roundTripMs / 2 - turnaroundMs;
  }

  /** The `Date` header has whole seconds, and may have been written at any time in a round trip. */
  private mayPrecede(startedAt, at) {
    const { world, faults } = this.episode;
    const errorMs = (second + faults.roundTripSince(0)) / 2;
    return world.app.clockOffMs !== 0 && startedAt - errorMs <= at;
  }

  private hadFailedRead({ id }, from, to) {
    return this.episode.world.network.requests
      .filter(({ method, hasFailed }) => method === 'GET' && hasFailed)
      .filter(({ path }) => path.includes(id) || path.endsWith('/running'))
      .some(({ sentAt }) => sentAt >= from && sentAt <= to);
  }

  private hadOpenClear({ id }, from, to) {
    return this.episode.world.network.requests
      .filter(({ path, json }) => path.includes(id) && json?.type === 'clear_queue')
      .filter(({ hasFailed, answeredAt }) => hasFailed || !answeredAt)
      .some(
        ({ sentAt }) => sentAt >= from && sentAt <= to + this.episode.faults.roundTripSince(from),
      );
  }

  private hadCutOffClear({ id }, from, to) {
    return [...this.receipts.values()]
      .filter(({ request, outcome }) => request.sessionId === id && outcome === 'unconfirmed')
      .flatMap(({ steps }) => steps)
      .filter(({ id, tookMs }) => id === 'queue' && tookMs === undefined)
      .some(({ startedAt }) => startedAt >= from && startedAt <= to);
  }

  /** A run's id is its prompt's timestamp. With no id, it is whichever had last begun. */
  private runOf({ runs }, runId, at = Date.now()) {
    const named = runs.find(({ timestamp }) => runId === String(timestamp));
    return named ?? runs.findLast(({ startedAt }) => startedAt <= at);
  }

  private timesOf(run) {
    if (!this.times.has(run)) this.times.set(run, {});
    return this.times.get(run);
  }

  private note(run, what, at = Date.now()) {
    this.timesOf(run)[what] ??= at;
  }

  private excuse(what, { prompt }) {
    this.episode.tally.races.push(`${what}, seed ${this.episode.seed}, ${prompt}`);
  }

  private fail(what, about?, detail?) {
    const { seed, tally } = this.episode;
    tally.violations.push([what, `seed ${seed}`, about?.prompt, detail].filter(Boolean).join(', '));
  }
}
