import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TextLoop } from '@/lib/model/loops/text-loop';
import { TurnReader } from '@/lib/model/turns/reader';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n + 1)).join('');
const passage = 'I should check the config first. But the path may be wrong. Let me think again. ';

/** The first loop that is reported while `text` streams, and how far in that was. */
function stream(text, chunk = 5) {
  const detector = new TextLoop();
  for (let at = 0; at < text.length; at += chunk) {
    detector.add(text.slice(at, at + chunk));
    if (detector.loop) return { ...detector.loop, at };
  }
}

describe('text', () => {
  const openers = ['Wait,', 'Actually,', 'Hmm,'];
  test.each([
    ['three sentences', () => passage],
    ['one line', () => 'Let me try again\n'],
    ['one word', () => 'again '],
    ['Chinese', () => '我需要先检查配置文件。但是路径可能不对。让我再想一想。'],
    ['Russian', () => 'Нужно проверить настройки. Но путь может быть неверным. '],
    ['Arabic', () => 'يجب أن أتحقق من الإعدادات. هل المسار صحيح؟ '],
    ['Thai, with no stops', () => 'ฉันต้องตรวจสอบการตั้งค่าอีกครั้ง'],
    ['a reworded one', (n) => `${openers[n % 3]} let me look at the failing test once more. `],
    ['one with a counter', (n) => `This is attempt ${n} at the fix. ${passage}`],
    ['a step that counts up', (n) => `Step ${n} done. Let me check the logs again. `],
    ['the same in lines', (n) => `Step ${n} done.\nLet me check the logs again.\n`],
    ['the same in Russian', (n) => `Шаг ${n} выполнен. Проверю журналы ещё раз. `],
    ['the same in Chinese', (n) => `第${n}步完成。我需要检查一下日志。`],
    ['empty lines', (n) => (n % 7 ? '\n\n' : ' \n\t\n')],
    ['three emoji', () => '🎉🚀✨'],
  ])('%s over and over is a loop within 900 characters', (_, round) => {
    expect(stream(times(400, round))?.at).toBeLessThan(900);
  });

  test.each([
    ['a table', (n) => `| item ${n} | in stock | yes |\n`],
    ['a list', (n) => `${n}. Check the result and move on.\n`],
    ['a log', (n) => `12:00:${n} INFO Request served without errors.\n`],
    ['a report', (n) => `Test ${n} passed. No errors were found.\n`],
    ['code', (n) => `  expect(total(${n})).toBe(${2 * n});\n  reset();\n`],
    ['fixtures', () => '  { "name": "test", "active": true },\n'],
    [
      'scenarios',
      (n) =>
        `Scenario: order ${n}\nGiven I am logged in as a customer\nWhen I pay\nThen the total is updated\nAnd the badge shows the count\n`,
    ],
    ['a song', (n) => `${n} bottles of beer on the wall, ${n} bottles of beer.\n`],
    ['a padded table', (n) => `| row ${n} |${' '.repeat(700)}|\n|${'-'.repeat(700)}|\n`],
    [
      'a board of emoji',
      (n) => `${[...(n * 2654435761).toString(2)].map((bit) => ['🟩', '🟥'][bit]).join('')}\n`,
    ],
    ['a checklist with emoji', (n) => `✅ 🎉 Item ${n}\n\n`],
  ])('%s is healthy', (_, row) => {
    expect(stream(times(300, row))).toBeUndefined();
  });

  test('spaces alone are a loop once they are too many for padding', () => {
    expect(stream(' '.repeat(3000))).toMatchObject({ sample: '', at: 1995 });
  });

  test('a code block is a loop only after pages of the same', () => {
    expect(stream(`\`\`\`\n${passage.repeat(1000)}`).at).toBeGreaterThan(50_000);
  });

  test('it gives the passage and a count, however the text is cut', () => {
    const cuts = fc.integer({ min: 1, max: 700 });
    fc.assert(
      fc.property(cuts, fc.boolean(), (size, isTail) => {
        const [detector, text] = [new TextLoop(), passage.repeat(12)];
        for (let at = 0; at < text.length; at += size) {
          const written = text.slice(0, at + size);
          if (isTail) detector.addTail(written.slice(-700), written.length);
          else detector.add(written.slice(at));
        }
        expect(detector.loop).toMatchObject({ sample: passage.trim(), rounds: 12 });
      }),
      { seed: 1 },
    );
  });

  test('it is over once the model says something new', () => {
    const detector = new TextLoop();
    detector.add(passage.repeat(500));
    detector.add('Found it: the loader reads an older copy from its cache directory. ');
    detector.add('Deleting that stale file should make every remaining assertion pass. ');
    detector.add('Afterwards we can rebuild the whole bundle and publish a fresh release. ');
    expect(detector.loop).toBeUndefined();
  });
});

describe('calls', () => {
  /** Each word is a command, with its result after any `=`. */
  const callsOf = (words) =>
    words.split(' ').map((word, id) => {
      const [command, result] = word.replaceAll('_', ' ').split('=');
      const input = { command, description: `Try ${id}` };
      return { id: `${id}`, tool: 'bash', input, result, usage: { tokens: 10, cost: 0.5 } };
    });
  function readerOf(calls) {
    const reader = new TurnReader();
    const turns = calls.map(({ id, tool, input, result = '', usage }) => ({
      ...{ kind: 'reply', id, finish: 'calls', usage },
      calls: [{ id, tool, input, result: { text: result } }],
    }));
    // As polls see them: each time the last few.
    for (const end of turns.keys()) reader.read(turns.slice(Math.max(0, end - 2), end + 1));
    return reader;
  }
  const loopOf = (words, open = []) => readerOf(callsOf(words)).running(open).loop;

  test.each([
    ['a a', undefined],
    ['a a a', 3],
    ['x ls pwd ls pwd ls', undefined],
    ['x ls pwd ls pwd ls pwd ls pwd', 4],
    ['a b c d a b c d a b c d', 3],
    ['a b c d e a b c d e a b c d e', 3],
    ['test=1 test=2 test=3 test=4', undefined],
    ['edit1 test edit2 test edit3 test edit4 test', undefined],
    ['a a a b', undefined],
    ['a a a a=odd', undefined],
    ['a a a a=odd a', 4],
    ['a a a a=new a=new', undefined],
    ['test test test edit test test', undefined],
    ['a a a b b b b b b b b b', 9],
  ])('%s: %s rounds', (words, rounds) => {
    expect(loopOf(words)?.rounds).toBe(rounds);
  });

  test('it names the cycle and what it has cost', () => {
    expect(loopOf('x ls pwd ls pwd ls pwd')).toMatchObject({
      kind: 'calls',
      sample: 'bash: ls\nbash: pwd',
      usage: { tokens: 60, cost: 3 },
    });
  });

  test.each([
    ['sleep_5', 'polling'],
    ['gh_run_watch_12', 'polling'],
    [`curl_${'x'.repeat(300)};_sleep_30`, 'polling'],
    ['grep_-rn_wait_src', 'calls'],
  ])('a pause makes it polling: case %#', (command, kind) => {
    expect(loopOf(`${command} ci `.repeat(3).trim()).kind).toBe(kind);
  });

  const pageDown = ['browser_press_key', { key: 'PageDown' }];
  test.each([
    [[pageDown], 'stepping'],
    [[['computer', { action: 'scroll' }]], 'stepping'],
    [[['bash', { command: 'tmux send-keys -t pager Space' }]], 'stepping'],
    [[pageDown, ['browser_snapshot', {}]], 'calls'],
    [[['bash', { command: 'grep -rn click src' }]], 'calls'],
    [[['read', { path: 'next_key.txt' }]], 'calls'],
  ])('a key or a scroll may move on, unless a look shows that it does not: %j', (round, kind) => {
    const calls = [...round, ...round, ...round];
    const reader = readerOf(calls.map(([tool, input], id) => ({ id: `${id}`, tool, input })));
    expect(reader.running().loop.kind).toBe(kind);
  });

  test('another call, a long answer or another run ends it', () => {
    expect(loopOf('a a a', [{ tool: 'bash', args: 'command: a' }])).toBeDefined();
    expect(loopOf('a a a', [{ tool: 'bash', args: 'command: b' }])).toBeUndefined();
    const reader = readerOf(callsOf('a a a'));
    reader.addText(
      'long',
      times(400, (n) => `word${n} `),
    );
    expect(reader.running().loop).toBeUndefined();
    reader.add({ kind: 'reply', id: 'next' });
    expect(reader.running().loop.rounds).toBe(3);
    reader.add({ kind: 'prompt', id: 'second' });
    expect(reader.running().loop).toBeUndefined();
  });
});
