import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { minute, second } from '@/lib/model/time';
import { until } from '../../rig/until.ts';
import { createWatcher, plainFetch } from '../watcher.ts';
import { scenes } from './scenes.ts';

/** A loop is stuck after 2 s. A call's silence is not the subject here. */
const thresholdsFor = (tool) =>
  tool ? { slowMs: minute, stuckMs: 2 * minute } : { slowMs: 2 * second, stuckMs: 2 * second };

const patient = { timeoutMs: 80 * second };

/** The real watcher, with a tab on each session that `show` is given. It notes every diagnosis. */
export function watch(backend, app, { pollMs = 500, rules, profile } = {}) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const [diagnoses, news, requests] = [new Map(), [], []];
  async function publish() {
    news.push(...watcher.takeNews());
    for (const { id, actors } of watcher.sessions.views()) {
      diagnoses.get(id)?.push(...actors.map(({ diagnosis }) => diagnosis));
    }
  }
  function route(request, signal) {
    requests.push(`${request.method} ${new URL(request.url).pathname}`);
    return (app.route ?? plainFetch)(request, signal);
  }
  const options = { pollMs, publish, profile, rules: { thresholdsFor, ...rules } };
  const watcher = createWatcher(backend, app.origin, route, lifetime.signal, options);
  watcher.noteTab(0, { otherSessionIds: [] });
  return {
    watcher,
    news,
    requests,
    ready: () => until('the server has been read', () => watcher.view().polledAt),
    show(sessionId) {
      diagnoses.set(sessionId, []);
      watcher.noteTab(diagnoses.size, { sessionId, otherSessionIds: [] });
    },
    actor: (id) => watcher.sessions.view(id)?.actors[0],
    /** A loaded machine may be silent for the short threshold. */
    alarms: (id) =>
      diagnoses
        .get(id)
        .filter(({ state, reason }) => ['slow', 'stuck'].includes(state) && reason !== 'quiet'),
  };
}

const fits = (value, wanted) => expect.objectContaining(wanted).asymmetricMatch(value);

/**
 * Plays every scene that can occur on an app. `app` is its rig, with `origin`, `model` and perhaps
 * `route`. Of `tools`, give what the app has:
 *
 * - `run(prompt, script)`: the id of a new session. The default is the rig's.
 * - `shell(command)`, `read(file)`, `edit(file, from, to)`: a call, as `[tool, arguments]`.
 * - `profile()`: the text of the profile by which it is watched.
 * - `project()`: the folder in which those work.
 * - `send(id, prompt)`: a prompt that no page has sent.
 * - `goesOnAfter`: a finish reason after which the app asks its model again.
 * - `compaction`: `{usage, prompt}`, a reply's usage that fills the context, and words of the
 *   app's request for a summary.
 * - `except`: by scene, why it can't occur or be seen though the app has what it needs.
 */
export function testScenes(backend, app, tools) {
  const { run = (...script) => app.run(...script), except = {} } = tools;
  const canOccur = ([name, { needs }]) => !except[name] && needs.every((need) => tools[need]);

  test.for(Object.entries(scenes).filter(canOccur))('%s', async ([, scene]) => {
    for (const [name, text] of Object.entries(scene.files ?? {})) {
      await writeFile(join(tools.project(), name), text);
    }
    const turns = scene.play(tools);
    const seen = watch(backend, app, { profile: tools.profile?.() });
    await seen.ready();

    const hasEnded = (id) => seen.actor(id)?.phase === 'idle' && seen.actor(id).totals?.steps;

    async function begin(role) {
      const prompt = `Play the ${role} run`;
      let step = 0;
      const script = () => ({ thinkMs: 100, ...turns[role](step++) });
      if (scene.isAlone) {
        // The newest script that matches is played, and a request for a summary quotes the prompt.
        app.model.forget();
        for (const words of ['', prompt]) app.model.script(words, script);
        // OpenCode 2 takes a summary only if it has the headings that it asked for.
        const headings = () => app.model.prompts.at(-1).match(/^#+ .*/gm) ?? ['# Summary'];
        app.model.script(tools.compaction.prompt, () => ({
          text: `${headings().join('\n- A\n')}\n- A`,
        }));
      }
      const id = await run(prompt, script);
      seen.show(id);
      for (let nudge = 0; nudge < (scene.nudges?.[role] ?? 0) && !isFound(id); nudge++) {
        await until('the run has ended', () => step > nudge && hasEnded(id));
        const { runId } = seen.actor(id);
        await tools.send(id, prompt);
        await until('the next run is seen', () => seen.actor(id).runId !== runId);
      }
      return id;
    }

    const { loop: _loop, ...wanted } = scene.wanted;
    const isFound = (id) => seen.alarms(id).findLast((alarm) => fits(alarm, wanted));
    async function playStuck() {
      const id = await begin('stuck');
      const alarm = await until('there is an alarm', () => isFound(id), patient).catch(
        () => seen.actor(id).diagnosis,
      );
      expect(alarm).toMatchObject(scene.wanted);
      if (scene.mentions) expect(JSON.stringify(alarm.loop)).toContain(scene.mentions);
    }
    async function playHealthy() {
      const id = await begin('healthy');
      await until('the healthy run has ended', () => hasEnded(id), patient);
      expect(seen.alarms(id)).toEqual([]);
      const { state, earlyEnd } = seen.actor(id).diagnosis;
      expect(state, earlyEnd?.message).toBe('idle');
    }
    if (!scene.isAlone) return void (await Promise.all([playHealthy(), playStuck()]));
    await playHealthy();
    await playStuck();
  });
}
