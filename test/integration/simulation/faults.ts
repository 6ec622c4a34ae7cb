import { second } from '@/lib/model/time';
import { answer, loseResponse, refuse, swallow } from '../harness/network.ts';
import { pause } from '../harness/pages.ts';

const requestFaults = [
  answer(401),
  answer(429, '', { 'retry-after': 3 }),
  answer(500),
  answer(502),
  answer(200, '<!doctype html>'),
  refuse,
  swallow,
  loseResponse,
];

/** Everything that goes wrong in an episode: on the link, in the browser and on the server. */
export class Faults {
  /** Each latency that the link has had, and since when. */
  private readonly latencies = [{ at: 0, ms: 0 }];
  private readonly streams = new Set();
  private spell;

  constructor(private readonly episode) {
    episode.world.network.fault = (request, reply, forward) => {
      const { spell } = this;
      if (spell?.hits(request)) {
        request.hasFailed = true;
        episode.count('failed requests');
        return spell.fault(request, reply, forward);
      }
      if (!request.path.endsWith('/events')) return forward();
      const stream = { reply, isDead: false };
      this.streams.add(stream);
      reply.onClose(() => this.streams.delete(stream));
      const unlessDead = (action) => (value) => stream.isDead || action(value);
      forward({ write: unlessDead(reply.write), end: unlessDead(reply.end) });
    };
  }

  async play() {
    const { random } = this.episode;
    for (;;) {
      await pause(random.between(2 * second, 20 * second));
      if (!this.episode.hasFaults) return;
      if (random.chance(0.06)) await random.pick(this.restartBrowser, this.restartServer)();
      else this.strike();
    }
  }

  /** A stop is when a fault does most harm. */
  strikeSoon() {
    const { random, world } = this.episode;
    const afterMs = random.between(0, random.pick(30, second) + 3 * world.network.latencyMs);
    setTimeout(() => this.episode.hasFaults && this.strike(), afterMs);
  }

  clear() {
    this.spell = undefined;
    this.setLatency(0);
  }

  /** The longest round trip from `from` until now. */
  roundTripSince(from) {
    const first = this.latencies.findLastIndex(({ at }) => at <= from);
    return Math.max(2, ...this.latencies.slice(first).map(({ ms }) => ms));
  }

  private strike() {
    const { random } = this.episode;
    const kind = random.pick('worker', 'worker', 'requests', 'requests', 'latency', 'streams');
    if (kind === 'worker') {
      this.episode.count('worker deaths');
      this.episode.world.browser.endWorker();
    }
    if (kind === 'latency') this.setLatency(random.pick(0, 0, 40, 40, 400, 2500, 5000));
    if (kind === 'requests') this.failRequests();
    if (kind === 'streams') {
      for (const stream of this.streams) {
        if (random.chance(0.5)) stream.isDead = true;
        else stream.reply.destroy();
      }
    }
  }

  private setLatency(ms) {
    this.episode.world.network.latencyMs = ms;
    this.latencies.push({ at: Date.now(), ms });
  }

  private failRequests() {
    const { random, world } = this.episode;
    const { id } = random.pick(...world.app.sessions.values());
    const part = random.pick('/running', '/context', '/events', id);
    const hits = random.pick(
      () => true,
      () => random.chance(0.3),
      ({ method }) => method === 'GET',
      ({ method }) => method === 'POST',
      ({ path }) => path.includes(part),
      ({ from }) => from === 'worker',
    );
    const spell = { hits, fault: random.pick(...requestFaults) };
    this.spell = spell;
    const end = () => {
      if (this.spell === spell) this.spell = undefined;
    };
    setTimeout(end, random.between(100, random.pick(second, 15 * second)));
  }

  private readonly restartBrowser = async () => {
    const { episode } = this;
    episode.count('browser restarts');
    await episode.world.browser.quit();
    await pause(episode.random.between(second, 10 * second));
    episode.world.browser.launch();
    episode.openPages();
  };

  private readonly restartServer = async () => {
    const { episode } = this;
    episode.count('server restarts');
    episode.world.app.kill();
    await pause(episode.random.between(second, 10 * second));
    episode.world.app.start();
  };
}
