import { expect, onTestFinished, test } from 'vitest';
import { second } from '@/lib/model/time';
import { continueRequest, fingerprintOf, requestFor } from '@/lib/model/views';
import { until } from '../rig/until.ts';
import { createWatcher, plainFetch } from './watcher.ts';

// What Unstick sends in reply to an app: an answer to its request, and a Continue after a refusal.

function watch(backend, app, id, rules?) {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const watcher = createWatcher(backend, app.origin, app.route ?? plainFetch, lifetime.signal, {
    pollMs: 500,
    rules,
  });
  watcher.noteTab(1, { sessionId: id, otherSessionIds: [] });
  const view = () => watcher.sessions.view(id);
  async function act(request) {
    watcher.takeNews();
    watcher.sessions.dispatch(id, { type: 'request', request });
    // The view drops a Continue's receipt as soon as it shows the new run.
    return until('it has a receipt', () => watcher.takeNews().find((it) => it.receipt)?.receipt);
  }
  return {
    watcher,
    view,
    act,
    form: (other?) =>
      until('it asks', () => {
        const { form } = view()?.actors[0].diagnosis.question ?? {};
        return form?.id !== other?.id && form;
      }),
    answer: (form, choice) =>
      act({
        ...requestFor('answer', view(), view().actors[0]),
        answer: { shown: fingerprintOf(form), choice },
      }),
  };
}

/** `permission(word)` is a call that asks, with all that it must show. `record(id)` has the results. */
export function testAnswers(
  backend,
  app,
  { run = (...script) => app.run(...script), permission, choice, record },
) {
  const recorded = async (id) => JSON.stringify(await record(id));

  test('Allow once runs the one call that was shown, and a second click on it allows nothing', async () => {
    const [first, later] = [permission('now'), permission('later')];
    const id = await run('Deploy twice', { calls: [first.call] }, { calls: [later.call] });
    const seen = watch(backend, app, id);
    const form = await seen.form();
    expect(form.text).toBe(first.text);
    const changed = await seen.answer({ ...form, text: 'ls' }, 'allow');
    expect([changed.outcome, changed.steps]).toEqual(['superseded', []]);
    expect(await seen.answer(form, 'allow')).toMatchObject({ outcome: 'settled' });
    await expect.poll(() => recorded(id)).toContain(first.result);

    const next = await seen.form(form);
    const again = await seen.answer(form, 'allow');
    expect([again.outcome, again.steps]).toEqual(['superseded', []]);
    expect(await seen.answer(next, 'deny')).toMatchObject({ outcome: 'settled' });
    await until('it has ended', () => seen.view().state === 'idle');
    expect((await recorded(id)).split(later.result)).toHaveLength(
      later.result === first.result ? 2 : 1,
    );
  });

  test.runIf(choice)('a simple choice is answered with the option that was pressed', async () => {
    const id = await run('Choose', { calls: [choice.call] });
    const seen = watch(backend, app, id);
    const form = await seen.form();
    expect(form.options).toEqual(['Europe', 'Asia']);
    expect((await seen.answer(form, 'allow')).steps).toEqual([]);
    expect(await seen.answer(form, 1)).toMatchObject({ outcome: 'settled' });
    await expect.poll(() => recorded(id)).toMatch(choice.result);
    await expect.poll(() => seen.view().finishedRun).toBeDefined();
    await expect.poll(() => seen.view().actors[0].lastWords).toMatch(/^Answered/);
  });
}

/** `limit(seconds)` is a refusal that the app doesn't retry by itself. */
export function testRefusals(backend, app, { limit }) {
  test('a limit is waited out, with one Continue just after its time', async () => {
    const liftsAt = () => refusedAt + 4 * second;
    let refusedAt;
    const askedAt = [];
    const id = await app.run('Limited', () => {
      refusedAt = Date.now() + 1500;
      return { ...limit(4), thinkMs: 1500 };
    });
    app.model.script('prompt_go_on', () => askedAt.push(Date.now()) && { text: 'Done.' });
    const { view } = watch(backend, app, id, { autoStopMs: 60_000, carriesOn: true });
    await expect
      .poll(() => view()?.actors[0].diagnosis)
      .toMatchObject({ state: 'waiting', reason: 'limit' });
    await expect.poll(() => view().finishedRun).toBeDefined();
    expect(askedAt).toEqual([expect.toSatisfy((at) => at >= liftsAt())]);
  });

  test("the same error again is told, and Continue can name another of the app's models", async () => {
    const broken = () => ({
      status: 400,
      message: `tool_use call_${Date.now()} has no result`,
      thinkMs: 300,
    });
    app.model.script('Try again', broken);
    const id = await app.run('Broken', broken);
    const { view, act, watcher } = watch(backend, app, id);
    const offer = await until('Continue is offered', () => view()?.continueOffer);
    watcher.sessions.dispatch(id, {
      type: 'request',
      request: continueRequest(view(), offer, 'Try again'),
    });
    const repeat = await until(
      'it fails again',
      () => !view().journal && view().continueOffer?.isRepeat && view().continueOffer,
    );

    const model = (await (await watcher.connection()).models(id)).find((it) => it.id === 'other');
    expect(new Set(app.model.models)).toEqual(new Set(['scripted']));
    const receipt = await act({ ...continueRequest(view(), repeat, 'Use the other'), model });
    expect(receipt.headline.args).toEqual(['other']);
    await expect.poll(() => app.model.models.at(-1)).toBe('other');
    // The next session is not moved to it.
    await app.run('Next');
    expect(app.model.models.at(-1)).toBe('scripted');
  });
}
