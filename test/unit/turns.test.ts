import { describe, expect, it } from 'vitest';
import { TurnReader } from '@/lib/model/turns/reader';

const prompt = (id, more = {}) => ({ kind: 'prompt' as const, id, at: 1000, ...more });
const reply = (id, more = {}) => ({ kind: 'reply' as const, id, text: '', ...more });
const step = (id, more = {}) =>
  reply(id, {
    finish: 'calls',
    usage: { tokens: 10, cost: 0.5 },
    calls: [{ id: 'c', tool: 'bash', input: { command: 'ls' }, result: { text: 'a' } }],
    ...more,
  });
const open = (id) => step(id, { endedAt: 2000, calls: [{ id: 'c', tool: 'bash', input: 'ls' }] });
const result = { kind: 'result' as const, callId: 'c', text: 'a' };

function readerOf(...pages) {
  const reader = new TurnReader();
  for (const page of pages) reader.read(page);
  return reader;
}

describe('reading turns', () => {
  it('counts overlapping pages once', () => {
    const turns = [prompt('p'), step('1'), step('2'), step('3')];
    const reader = readerOf(turns.slice(0, 2), turns.slice(0, 3), turns.slice(2), turns);
    expect(reader.running()).toMatchObject({ loop: { kind: 'calls', rounds: 3 } });
    expect(reader.running().totals).toEqual({ startedAt: 1000, steps: 3, tokens: 30, cost: 1.5 });
  });

  it('says "at least" after a gap or a late start, until the next run', () => {
    expect(readerOf([step('5')]).running().totals.isPartial).toBe(true);
    const reader = readerOf([prompt('p'), step('1')], [step('5')]);
    expect(reader.running().totals).toMatchObject({ steps: 2, isPartial: true });
    reader.read([step('5'), prompt('q'), step('6')]);
    expect(reader.running().totals).toEqual({ startedAt: 1000, steps: 1, tokens: 10, cost: 0.5 });
  });

  it('begins a run whose prompt is before the page, once', () => {
    const reader = readerOf([prompt('p'), step('1')]);
    reader.read([step('7')], prompt('q', { at: 5000 }));
    reader.read([step('7'), step('8')], prompt('q', { at: 5000 }));
    expect(reader.running().totals).toMatchObject({ startedAt: 5000, steps: 2, isPartial: true });
  });

  it('counts a call that starts a subagent once, from when it is open', () => {
    const task = (id, more = {}) => ({
      id,
      tool: 'task',
      input: id,
      startsSubagent: true,
      ...more,
    });
    const reader = readerOf([prompt('p'), step('1'), step('2', { calls: [task('a')] })]);
    expect(reader.running().totals.subagents).toBe(1);
    reader.read([step('2', { calls: [task('a', { result: {} }), task('b')] })]);
    expect(reader.running().totals.subagents).toBe(2);
  });

  it('counts usage that comes late', () => {
    const reader = readerOf([prompt('p'), step('1', { usage: undefined })], [step('1'), open('2')]);
    expect(reader.running().totals.tokens).toBe(20);
  });

  it('closes a call by a result that comes apart, even if its reply is read again', () => {
    const reader = readerOf([prompt('p'), open('1')]);
    const { calls, progress } = reader.running();
    expect(calls).toEqual([{ id: 'c', tool: 'bash', args: 'ls', startedAt: 2000 }]);
    reader.add(result);
    reader.read([open('1')]);
    expect(reader.running().calls).toEqual([]);
    expect(reader.running().progress.mark).not.toBe(progress.mark);
  });

  it("doesn't take an old result for that of a new call with the same id", () => {
    const reader = readerOf([open('1'), result, open('2')], [open('1'), result]);
    reader.read([result, open('2')]);
    expect(reader.openCalls).toHaveLength(1);
  });

  it('follows streamed text until the next reply', () => {
    const reader = readerOf([prompt('p')]);
    reader.addText('1', 'Let me look at the logs once more. '.repeat(20));
    reader.add(reply('1'));
    expect(reader.running().loop?.kind).toBe('text');
    reader.add(reply('2'));
    expect(reader.running().loop).toBeUndefined();
  });

  it.each([
    [{ finish: 'stop' }, 'empty'],
    [{ finish: 'stop', text: 'Done.' }, undefined],
    [{ finish: 'stop', text: undefined }, undefined],
    [{ finish: 'length' }, 'cut-off'],
    [{ finish: 'aborted' }, undefined],
    [{ error: { message: 'Overloaded' } }, 'refused'],
    [{}, 'restart'],
  ])('judges a last reply %j as %s', (last, kind) => {
    expect(readerOf([prompt('p'), reply('1', last)]).atRest().earlyEnd?.kind).toBe(kind);
  });
});

it('a compaction that fails ends the run early, and one that works leaves its answer standing', () => {
  function after(error) {
    const reader = new TurnReader();
    const answer = { kind: 'reply', id: 'r', text: 'Done.', finish: 'stop' };
    reader.read([{ kind: 'prompt', id: 'p' }, answer, { kind: 'compaction', id: 'c', error }]);
    return reader.atRest();
  }
  expect(after({ message: 'No summary' }).earlyEnd).toMatchObject({
    kind: 'refused',
    message: 'No summary',
  });
  expect(after(undefined)).toMatchObject({ earlyEnd: undefined, lastWords: 'Done.' });
});
