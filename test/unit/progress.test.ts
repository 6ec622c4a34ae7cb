import { describe, expect, test } from 'vitest';
import { advance } from '@/lib/model/clock';
import { diagnose } from '@/lib/model/diagnose';
import { faultOf, faultOfEnd, promptAfter } from '@/lib/model/fault';
import { sanitize } from '@/lib/model/sanitize';
import { minute, second } from '@/lib/model/time';
import { TurnReader } from '@/lib/model/turns/reader';
import { call, session, thresholdsFor } from './support/snapshots.ts';

// Runs that are busy and get nowhere, each beside the healthy runs that look most like it.

/** Diagnoses each of a run's readings, which come `stepMs` apart. */
function follow(count, stepMs, factsAt) {
  let clock: unknown;
  return Array.from({ length: count }, (_, n) => {
    const now = n * stepMs;
    const [actor] = sanitize(session(factsAt(n, now))).actors;
    clock = advance(clock, actor, now);
    return diagnose(actor, { now, seenAt: now, inspectedAt: now, clock, blind: [], thresholdsFor });
  });
}

const reply = (text, finish = 'stop', more = {}) => ({ kind: 'reply', text, finish, ...more });
const calling = (...calls) => reply('', 'calls', { calls: calls.map((it, id) => ({ ...it, id })) });
const used = (tool, input, text, isError) => ({ tool, input, result: { text, isError } });
const ran = (command, text = '', isError = false) =>
  calling(used('bash', { command }, text, isError));
const edited = (oldString, text = 'Edit applied.', isError = false, filePath = '/shop/cart.ts') =>
  calling(used('edit', { filePath, oldString }, text, isError));
const read = (path, text) => calling(used('read', { path }, text));
/** A word with no digit in it, and another for each number. */
const word = (n) => `w${[...String(n)].map((digit) => 'ghijklmnop'[digit]).join('')}`;

function play(turnAt, count = 120, stepMs = 5 * second) {
  const reader = new TurnReader();
  reader.add({ kind: 'prompt', id: 'prompt', at: 0 });
  return follow(count, stepMs, (n, at) => {
    reader.add({ ...turnAt(n), id: String(n), at });
    return reader.running();
  });
}

const firstAlarm = (diagnoses) => diagnoses.findIndex(({ state }) => state !== 'working');
const statesIn = (diagnoses) => [...new Set(diagnoses.map(({ state }) => state))];
const promptFor = (diagnosis) => promptAfter(faultOf(diagnosis));

describe('failing', () => {
  const missed = (n) => edited(word(n), `Could not find oldString:\n${word(n)}`, true);
  const noContainer = (n) =>
    ran(
      `docker ${['exec', 'logs', 'container inspect'][n % 3]} ${word(n)}`,
      `Error response from daemon: No such container: ${word(n)}`,
    );

  test('edits that miss, with a read now and then', () => {
    const run = play((n) => (n % 4 === 3 ? read('cart.ts', 'export {}') : missed(n)));
    const failed = { tool: 'edit', file: 'cart.ts' };
    expect(firstAlarm(run)).toBe(6);
    expect(run[6]).toMatchObject({ state: 'slow', reason: 'failing', loop: { failed, rounds: 6 } });
    expect(statesIn(run.slice(6, 66))).toEqual(['slow']);
    expect(statesIn(run.slice(67))).toEqual(['stuck']);
    expect(promptFor(run.at(-1)).key).toBe('prompt_failing_edit');
  });

  test('different commands with one error, which the app does not mark', () => {
    const run = play((n) => (n % 5 === 0 ? ran('docker ps', 'CONTAINER ID') : noContainer(n)));
    expect(run.at(-1)).toMatchObject({ state: 'stuck', reason: 'failing' });
    expect(promptFor(run.at(-1))).toMatchObject({
      key: 'prompt_failing',
      args: [expect.stringContaining('No such container')],
    });
  });

  test('it is over with a success, and while the agent looks into it', () => {
    expect(play((n) => (n < 80 ? missed(n) : edited('right')), 81).at(-1).state).toBe('working');
    const looking = play((n) => (n < 80 ? missed(n) : read(word(n), word(n))), 83);
    expect(looking.at(-1).state).toBe('working');
  });

  const failingTest = 'FAIL cart.test.ts\nAssertionError: expected 3 to be 4';
  test.each([
    [
      'a failing test with edits between',
      (n) => (n % 2 ? ran(`npm test -- ${word(n)}`, failingTest, true) : edited(word(n))),
    ],
    [
      'the same in one command',
      (n) => ran(`sed -i s/a/${word(n)}/ a.ts; npm t`, failingTest, true),
    ],
    ['fail, fail, succeed', (n) => (n % 3 === 2 ? edited(word(n)) : missed(n))],
    ['searches that find nothing', (n) => ran(`grep ${word(n)}`, 'Exit code 1', true)],
    ['another error each time', (n) => ran(`make ${word(n)}`, `error: ${word(n + 500)}`, true)],
    ['ever fewer failures', (n) => ran(`check ${word(n)}`, `${200 - n} tests failed`, true)],
    [
      'files that are looked for side by side',
      (n) =>
        n % 20
          ? read(word(n), word(n))
          : calling(
              ...[...'abcdefgh'].map((it) => used('read', { path: n + it }, 'No such file', true)),
            ),
    ],
  ])('%s is work', (_, turnAt) => {
    expect(statesIn(play(turnAt))).toEqual(['working']);
  });
});

describe('repeating', () => {
  const download = (n) =>
    ran(`curl -s https://example.com/ -o page${n}.html`, `saved page${n}.html`);
  test.each([
    ['five greps in turn', (n) => ran(`grep total ${word(n % 5)}`), 14],
    ['twenty', (n) => ran(`grep total ${word(n % 20)}`), 49],
    ['one download under ever new names', download, 12],
    ['a test whose duration alone changes', (n) => ran('npm t', `1 failed in 1.${n}s`, true), 12],
    ['one call with an odd result now and then', (n) => ran('ls', n % 9 === 8 ? word(n) : 'a'), 2],
    ['one with another call now and then', (n) => ran(n % 20 === 15 ? word(n) : 'ls'), 2],
  ])('%s is slow soon, and stuck 5 min later', (_, turnAt, step) => {
    const run = play(turnAt);
    expect(firstAlarm(run)).toBe(step);
    expect(run[step]).toMatchObject({ state: 'slow', reason: 'repeating' });
    expect(run.findIndex(({ state }) => state === 'stuck') - step).toBeOneOf([60, 61]);
  });

  test('numbered calls that say nothing may be a list, so only a great many are stuck', () => {
    const run = play((n) => ran(`git apply p${n}.patch`));
    expect([firstAlarm(run), statesIn(run.slice(0, 100))]).toEqual([16, ['working', 'slow']]);
    expect(run.at(-1).state).toBe('stuck');
  });

  test.each([
    ['paging through a file', (n) => ran(`sed -n ${n}0,${n}9p log`, word(n))],
    [
      'fetching page after page',
      (n) => ran(`curl x.org/?page=${n} -o p${n}; wc p${n}`, `${n}7 p${n}`),
    ],
    ['numbered steps with numbered results', (n) => ran(`echo ${n}`, `${n}`)],
    ['reading thirty files a second time', (n) => read(word(n < 60 ? n % 30 : n), 'text')],
    [
      'three checks and a count that rises',
      (n) => (n % 4 ? ran(word(n % 4)) : ran('count', `${n}`)),
    ],
    [
      'a benchmark run five times an edit',
      (n) => (n % 6 ? ran('bench', `${n} ms`) : edited(word(n))),
    ],
  ])('%s is work', (_, turnAt) => {
    expect(statesIn(play(turnAt))).toEqual(['working']);
  });

  test.each([
    ['a flaky test, run thrice after each edit', (n) => (n % 4 ? ran('npm t') : edited(word(n)))],
    ['a job whose progress shows every few looks', (n) => ran('status', `${Math.floor(n / 6)}%`)],
    ['a long wait', (n) => ran(`sleep ${n}; curl ${word(n % 3)}`, 'error: refused', true)],
  ])('%s is never stuck', (_, turnAt) => {
    expect(statesIn(play(turnAt, 300))).not.toContain('stuck');
  });
});

describe('spinning in a run', () => {
  const compaction = { kind: 'compaction' };

  test('empty replies are slow at the fifth, and stuck 30 s later', () => {
    const run = play(() => reply('', 'other'), 40, second);
    expect(firstAlarm(run)).toBe(4);
    expect(run[33]).toMatchObject({ state: 'slow', reason: 'spinning' });
    expect(run[34]).toMatchObject({ state: 'stuck', reason: 'spinning' });
  });

  test.each([
    ['a remark', (n) => reply(`Carrying on with ${word(n)}.`)],
    ['the same read', () => read('plan.md', 'The plan')],
  ])('compactions with only %s between them', (_, between) => {
    const run = play((n) => (n % 2 ? compaction : between(n)), 20);
    expect(run[5]).toMatchObject({ reason: 'spinning', loop: { kind: 'compactions', rounds: 3 } });
    expect(run.at(-1).state).toBe('stuck');
  });

  test("the app's own prompt after each compaction doesn't hide them", () => {
    const goOn = { kind: 'prompt', joinsRun: true, text: 'Continue if you have next steps' };
    const run = play((n) => [reply('Done.'), compaction, goOn][n % 3], 30);
    expect(run.at(-1)).toMatchObject({ state: 'stuck', loop: { kind: 'compactions' } });
  });

  const chapter = (n) => Array.from({ length: 90 }, (_, at) => word(n * 90 + at)).join(' ');
  test.each([
    ['compactions with work between', (n) => (n % 2 ? compaction : read(word(n), 'text'))],
    ['compactions between chapters', (n) => (n % 2 ? compaction : reply(chapter(n), 'length'))],
    ['calls with no text', (n) => ran(word(n))],
    ['an empty reply now and then', (n) => (n % 3 ? reply('', 'other') : ran(word(n)))],
    ['long thinking, in parts', (n) => reply('', 'length', { reasoning: chapter(n) })],
    ["the app's retries", () => reply('', 'error', { error: { message: 'Overloaded' } })],
    ["replies whose text can't be read", () => reply(undefined)],
  ])('%s are work', (_, turnAt) => {
    expect(statesIn(play(turnAt))).toEqual(['working']);
  });
});

describe('spinning across runs', () => {
  function loopAfter(runAt, pauseMs = 2 * second) {
    const reader = new TurnReader();
    for (let n = 0; n < 8; n++) {
      const { by, text = 'Go on with the task.', replies } = runAt(n);
      const at = n * pauseMs;
      reader.add({ kind: 'prompt', id: `p${n}`, at, by, text });
      for (const [step, it] of replies.entries()) reader.add({ ...it, id: `${n} ${step}`, at });
    }
    return reader.atRest().loop;
  }
  const waiting = [
    'I am waiting for your approval before I deploy.',
    'Still waiting for your approval to deploy.',
    'Before I deploy, I still need your approval.',
  ];
  const restates = (n) => ({ replies: [reply(waiting[n % 3])] });

  test('a model that only restates that it waits', () => {
    expect(loopAfter(restates)).toMatchObject({ kind: 'runs', rounds: 7, sample: waiting[1] });
    const looksFirst = (n) => ({ replies: [ran('git status'), reply(waiting[n % 3])] });
    expect(loopAfter(looksFirst)?.kind).toBe('runs');
  });

  test.each([
    ['a person who asks again', (n) => ({ ...restates(n), by: 'person' })],
    ['a script with new prompts', (n) => ({ text: `Note ${word(n)}`, replies: [reply('Noted.')] })],
    ['runs that each do something', (n) => ({ replies: [edited(word(n)), reply('Done.')] })],
    ['runs that each say something', (n) => ({ replies: [reply(`Next is ${word(n)} ${n}.`)] })],
    ['a heartbeat', restates, 5 * minute],
    ['a check every 30 s', () => ({ replies: [ran('ci'), reply('Not yet.')] }), 30 * second],
  ])('%s is no spin', (_, runAt, pauseMs) => {
    expect(loopAfter(runAt, pauseMs)).toBeUndefined();
  });
});

describe('a command that will not end by itself', () => {
  /** `outputAt` gives all that it has printed by a second. Readings are 5 s apart. */
  const running = (command, outputAt, more = {}) =>
    follow(80, 5 * second, (_, now) => {
      const output = typeof outputAt === 'string' ? outputAt : outputAt?.(now / second);
      const vitals = more.vitals?.(now);
      const calls = [call({ args: `command: ${command}`, output, ...more, vitals })];
      return { calls, progress: { mark: output ?? '' } };
    });
  const idle = (name) => ({ vitals: () => ({ name, cpuPercent: 0, activeAt: 0 }) });
  const busy = { vitals: (now) => ({ name: 'cc', cpuPercent: 90, activeAt: now, busyAt: now }) };
  const vite = '\u001b[32m➜\u001b[39m  Local:   http://localhost:\u001b[1m5173\u001b[22m/\n';
  const lines = (count, line) => Array.from({ length: count }, (_, n) => `${line} ${n}\n`).join('');

  test.each([
    ['npx create-app', 'Need to install create-app\nOk to proceed? (y) ', {}, 'Ok to proceed? (y)'],
    ['apt install jq', 'Do you want to continue? [Y/n] ', {}, 'Do you want to continue? [Y/n]'],
    ['sudo ls', '[sudo] password for ann: ', {}, '[sudo] password for ann:'],
    ['./setup', '是否继续？[y/N]', {}, '是否继续？[y/N]'],
    ['git commit', '', idle('vi'), 'vi'],
    [
      'git commit',
      'hint: Waiting for your editor to close the file... ',
      {},
      'Waiting for your editor',
    ],
    ['cd a && nano b', undefined, { isOutputUnseen: true, thresholds: { stuckMs: 0 } }, 'nano'],
  ])('%s waits for input', (command, output, more, detail) => {
    const run = running(command, output, more);
    expect(run[2]).toMatchObject({ state: 'slow', reason: 'input', detail });
    expect(run.findIndex(({ state }) => state === 'stuck')).toBe(60);
    expect(promptFor(run[60]).key).toBe('prompt_input');
  });

  test.each([
    ['npm run dev', vite, 2, 'stuck'],
    [
      'cd test-app && PORT=1 npm run dev 2>&1 | tee log',
      (s) => vite + lines(s, 'tick'),
      2,
      'stuck',
    ],
    ['node app.js', 'Listening on http://localhost:5173/\n', 6, 'stuck'],
    ['node app.js', (s) => vite + lines(s, 'GET /health'), 6, 'slow'],
  ])('%s serves', (command, output, first, last) => {
    const run = running(command, output);
    expect([firstAlarm(run), run.at(-1).state]).toEqual([first, last]);
    expect(run.at(-1)).toMatchObject({ reason: 'serving', detail: 'http://localhost:5173/' });
    expect(promptFor(run.at(-1)).key).toBe('prompt_serving');
  });

  test("the address is kept once the app has cut it from the output's end", () => {
    const run = running('npm run dev', (s) => (s === 0 ? vite : lines(s, 'tick')));
    expect(run.at(-1)).toMatchObject({ state: 'stuck', detail: 'http://localhost:5173/' });
  });

  test.each([
    ['inside its own time limit', vite, { timeoutMs: 10 * minute }],
    ["whose output can't be seen", undefined, { isOutputUnseen: true }],
  ])('a server %s is only slow', (_, output, more) => {
    const run = running('npm run dev', output, more);
    expect(run.at(-1)).toMatchObject({ state: 'slow', reason: 'serving' });
  });

  test.each([
    ['npm test', (s) => vite + lines(Math.floor(s / 60), 'ok')],
    ['npm run dev & npx playwright test', (s) => vite + lines(s, 'GET /cart')],
    ['node app.js &\nnpm test', (s) => vite + lines(s, 'GET /cart')],
    ['node crawl.js', (s) => vite + lines(Math.floor(s / 20), 'saved')],
    ['npx vite build', (s) => lines(Math.floor(s / 60), 'chunk')],
    ['npm run dev', (s) => lines(Math.floor(s / 20), 'compiling')],
    ['yes | apt install jq', (s) => `${lines(Math.floor(s / 60), 'get')}Continue? [Y/n] `],
    ['./install', (s) => `Continue? [Y/n] y\n${lines(Math.floor(s / 60), 'get')}`],
    ['make', (s) => `${lines(Math.floor(s / 60), 'cc')}Overwrite? (y/n)`, busy],
    ['./migrate', (s) => `${lines(Math.floor(s / 60), 'table')}Next steps:`],
  ])('%s is work', (command, output, more) => {
    expect(statesIn(running(command, output, more))).toEqual(['working']);
  });
});

describe('an early end', () => {
  function endOf(...replies) {
    const reader = new TurnReader();
    reader.read(replies.map((it, id) => ({ ...it, id: String(id) })));
    return reader.atRest().earlyEnd;
  }
  const counted = { ...ran('ls'), usage: { tokens: 9 } };

  test.each([
    ['call-as-text', reply('', 'stop', { reasoning: 'Look.\n<tool_call>\n{}\n</tool_call>' })],
    [undefined, reply('Done.', 'stop', { reasoning: 'Look.\n<tool_call>\n{}\n</tool_call>' })],
    ['empty', reply('', 'stop', { reasoning: 'Nothing is left to do.' })],
    ['unfinished', reply('Now let me run the tests:')],
    [undefined, reply("Let me know if you need more. I'll be here.")],
    [undefined, reply('Here is the picture:')],
    ['unfinished', reply('I have read it.', 'other')],
    [undefined, reply('I have read it.', 'other', { usage: { tokens: 9 } })],
  ])('%s: case %#', (kind, last) => {
    expect(endOf(counted, last)?.kind).toBe(kind);
  });

  test("a cut-off that ended a loop gets the loop's prompt", () => {
    const promptOn = (text) => promptAfter(faultOfEnd(endOf(reply(text, 'length')))).key;
    expect(promptOn('Let me think about it once more. '.repeat(30))).toBe('prompt_text_loop');
    expect(promptOn('The first half of a long answer')).toBe('prompt_cut_off');
  });
});
